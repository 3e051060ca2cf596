import os
import sys

import pandas as pd
import pytest
from support import PACKAGE, ROOT, TOWN, Server, run

os.environ["PATH"] = os.environ["FAIRSEED_BIN"] + os.pathsep + os.environ["PATH"]
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:9"}
os.environ.pop("FAIRSEED_TOKEN", None)
# The environment of the oldest libraries has no compiler for the contract.
run(
    os.environ.get("FAIRSEED_PYTHON", sys.executable),
    PACKAGE / "build_support/stubs.py",
    ROOT / "proto",
)

import fairseed  # noqa: E402  It needs the generated code.


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    with fairseed.local(import_from=tmp_path_factory.getbasetemp()) as client:
        yield client


@pytest.fixture(scope="session")
def tables():
    return [pd.read_csv(TOWN / f"{name}.csv") for name in ("edges", "nodes", "events")]


@pytest.fixture(scope="session")
def town(client, tables):
    """Without its log, which would take time to learn from."""
    return client.upload_graph("town", *tables[:2], direction="undirected")


@pytest.fixture(scope="session")
def logged(client, tables):
    """With its log, and a `fee` of 10, 20 or 30 for each person."""
    edges, nodes, events = tables
    nodes = nodes.assign(fee=10 + nodes.index % 3 * 10)
    return client.upload_graph("town-with-log", edges, nodes, events, direction="undirected")


@pytest.fixture
def digest(client, tmp_path):
    """Takes text for the content of a CSV file."""

    def upload(*tables, **options):
        sources = list(tables)
        for number, table in enumerate(tables):
            if isinstance(table, str):
                sources[number] = tmp_path / f"{number}.csv"
                sources[number].write_text(table)
        return client.upload_graph("trial", *sources, **options).digest

    return upload


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*flags):
        servers.append(Server(tmp_path / f"data-{len(servers)}", *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()

"""Times an upload from a DataFrame against `fairseed graphs upload` of the same table as Parquet.

    ./dev python clients/python/bench/upload.py

Each upload goes to a new server. The client's time includes encoding the DataFrame, while the
command's file has been written beforehand, by pandas with its defaults.
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import fairseed


def tables(edges: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Random edges, ten for each person."""
    people = edges // 10
    ends = np.random.default_rng(1).integers(people, size=(2, edges))
    yield "integers", pd.DataFrame({"source": ends[0], "target": ends[1]})
    addresses = np.array([f"user{number}@example.com" for number in range(people)], dtype=object)
    columns = {"source": addresses[ends[0]], "target": addresses[ends[1]]}
    yield "e-mail addresses, str", pd.DataFrame(columns, dtype="str")
    yield "e-mail addresses, object", pd.DataFrame(columns, dtype=object)


@contextlib.contextmanager
def new_server() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["fairseed", "serve", "--listen=127.0.0.1:0", f"--data-dir={folder}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                lines = (line for line in server.stderr or () if '"listening"' in line)
                yield json.loads(next(lines))["address"]
            finally:
                server.kill()


def time_command(file: Path) -> tuple[float, str]:
    """The seconds, and the graph's digest."""
    with new_server() as server:
        flags = [f"--server={server}", f"--edges={file}", "--direction=influences", "--json"]
        start = time.perf_counter()
        reply = subprocess.check_output(["fairseed", "graphs", "upload", "bench", *flags])
        return time.perf_counter() - start, json.loads(reply)["digest"]


def time_client(table: pd.DataFrame) -> tuple[float, str]:
    with new_server() as server, fairseed.Client(server, progress=False) as client:
        start = time.perf_counter()
        graph = client.upload_graph("bench", table, direction="influences")
        return time.perf_counter() - start, graph.digest


def main() -> None:
    parser = argparse.ArgumentParser(description="Times uploads from Python and from the CLI.")
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "edges.parquet")
        for ids, table in tables(arguments.edges):
            table.to_parquet(file)
            runs = [(time_command(file), time_client(table)) for _ in range(arguments.repeats)]
            assert len({digest for run in runs for _, digest in run}) == 1, "the graphs differ"
            command, client = (statistics.median(run[i][0] for run in runs) for i in (0, 1))
            print(f"{ids}: CLI {command:.1f} s, client {client:.1f} s, {client / command:.2f}x")


if __name__ == "__main__":
    main()

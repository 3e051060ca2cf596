"""Uploads a graph and asks for fair seeds, as a marketing platform would.

With `fairseed serve` running:

    python examples/python/client.py examples/town/edges.csv examples/town/nodes.csv age 12
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc

# gRPC compiles the contracts on first use. A larger program would run protoc once instead.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
campaign = grpc.protos("fairseed/v1/campaign.proto")
messages, services = grpc.protos_and_services("fairseed/v1/fairseed_service.proto")


def upload(name: str, edges: Path, nodes: Path) -> Iterator[Any]:
    """The header, and then each file in pieces."""
    options = {"direction": "DIRECTION_UNDIRECTED"}
    yield messages.UploadGraphRequest(header={"name": name, "options": options})
    for table, path in (("edges", edges), ("nodes", nodes)):
        with path.open("rb") as file:
            while data := file.read(1 << 20):
                yield messages.UploadGraphRequest(**{table: {"file": path.name, "data": data}})


def main() -> None:
    parser = argparse.ArgumentParser(description="Asks fairseed for fair seeds.")
    parser.add_argument("edges", type=Path)
    parser.add_argument("nodes", type=Path)
    parser.add_argument("group", help="a column of the node table")
    parser.add_argument("k", type=int, help="how many seeds")
    parser.add_argument("--server", default="127.0.0.1:7450")
    args = parser.parse_args()

    with grpc.insecure_channel(args.server) as channel:
        stub = services.FairSeedServiceStub(channel)
        try:
            graph = stub.UploadGraph(upload("graphs/customers", args.edges, args.nodes))
            request = campaign.FindFairSeedsRequest(
                graph=f"{graph.name}@{graph.version}", k=args.k, group_attributes=[args.group]
            )
            reply = stub.FindFairSeeds(request, timeout=120)
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")

    print(reply.assumptions.summary)
    print("Seeds:", ", ".join(seed.id for seed in reply.seeds))
    for group in reply.reach.groups:
        print(f"{group.value}: {group.fraction:.1%} of {group.size} people")
    for warning in reply.warnings:
        print("Note:", warning)


if __name__ == "__main__":
    main()

"""The client of fairseed, which chooses the people whose word of mouth reaches every group.

    client = fairseed.Client("localhost:7450")
    graph = client.upload_graph("town", edges, nodes, events, direction="undirected")
    plan = client.find_fair_seeds(graph, k=12, group_attributes=["age", "language"])

The server does all the computing. The contract's messages are in `fairseed.v1`.
"""

from fairseed._client import Client
from fairseed._errors import Error
from fairseed._frames import frame
from fairseed._local import local
from fairseed._results import (
    Comparison,
    EmbeddingEvaluation,
    Evaluation,
    Influence,
    Plan,
    Result,
    Training,
)

__all__ = [
    "Client",
    "Comparison",
    "EmbeddingEvaluation",
    "Error",
    "Evaluation",
    "Influence",
    "Plan",
    "Result",
    "Training",
    "frame",
    "local",
]

"""The client of fairseed, which chooses the people whose word of mouth reaches every group.

    client = fairseed.Client("localhost:7450")
    graph = client.upload_graph("town", edges, nodes, events, direction="undirected")
    plan = client.find_fair_seeds(graph, k=12, group_attributes=["age", "language"])
    print(plan)

The server does all the computing. The contract's messages are in `fairseed.v1`.
"""

from fairseed._client import Client
from fairseed._comparison import Comparison
from fairseed._dicts import to_dict
from fairseed._embedding_results import EmbeddingEvaluation, Training
from fairseed._errors import Error
from fairseed._frames import frame
from fairseed._influence import Influence
from fairseed._loading import load
from fairseed._local import local
from fairseed._plan import Evaluation, Plan
from fairseed._reach import Group, Interval
from fairseed._result import Result
from fairseed._review import Review

__all__ = [
    "Client",
    "Comparison",
    "EmbeddingEvaluation",
    "Error",
    "Evaluation",
    "Group",
    "Influence",
    "Interval",
    "Plan",
    "Result",
    "Review",
    "Training",
    "frame",
    "load",
    "local",
    "to_dict",
]

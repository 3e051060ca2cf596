"""Fills in the campaign of a review from its plan.

The server does the same for a job's name. A plan needs no job, which may be gone by then.
"""

import warnings
from collections.abc import Callable
from typing import Any

from fairseed._errors import Error
from fairseed._options import graph_name
from fairseed.v1.campaign_pb2 import EvaluateSeedsRequest, Seed
from fairseed.v1.graph_pb2 import Graph


def campaign(
    plan: Any, given: EvaluateSeedsRequest, get_graph: Callable[[str], Graph]
) -> EvaluateSeedsRequest:
    """`plan` is a reply with seeds. Each option that is `given` takes the place of the plan's."""
    planned = EvaluateSeedsRequest(
        seeds=[Seed(id=seed.id, engaged=seed.engaged) for seed in plan.seeds],
        group_attributes=plan.request.group_attributes,
        diffusion=plan.request.diffusion,
        audience=plan.request.audience,
    )
    planned.diffusion.ClearField("within")  # The outcome's times set a review's deadline.
    if plan.request.graph and not given.WhichOneof("source"):
        planned.graph = _surviving(plan, get_graph)
    _clear(planned, given)
    planned.MergeFrom(given)
    return planned


def _surviving(plan: Any, get_graph: Callable[[str], Graph]) -> str:
    """The plan's own version has not seen the campaign, but an erasure removes it."""
    try:
        graph = get_graph(plan.request.graph)
    except Error as error:
        if error.code != "NOT_FOUND":
            raise
        graph = get_graph(plan.graph.name)
    name = graph_name(graph, pinned=True)
    if graph.digest != plan.graph.digest:
        warnings.warn(
            f"the plan's version of the graph is gone, so the forecast is from {name}; if that has "
            "learned from this campaign, the forecast is closer than the plan's was",
            stacklevel=4,
        )
    return name


def _clear(planned: Any, given: Any) -> None:
    """Or merging would add to a list, and not replace it."""
    for field, value in given.ListFields():
        if field.name in ("diffusion", "audience"):
            _clear(getattr(planned, field.name), value)
        else:
            planned.ClearField(field.name)

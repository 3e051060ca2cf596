"""A Reach as a few plain values, and several of them side by side."""

import math
from typing import Any, NamedTuple

import pandas as pd

from fairseed._frames import frame
from fairseed.v1.reach_pb2 import Estimate, GroupReach, Reach


class Interval(NamedTuple):
    """The ends between which a fraction lies."""

    low: float
    high: float


class Group(NamedTuple):
    """A group, and the fraction of it that is expected to be reached, with its interval."""

    attribute: str
    value: str
    size: int
    fraction: float
    low: float
    high: float


def interval_of(estimate: Estimate | GroupReach) -> Interval:
    """The one that the report shows."""
    credible = estimate.HasField("credible_interval")
    interval = estimate.credible_interval if credible else estimate.interval
    return Interval(interval.low, interval.high)


def campaign_range(estimate: Estimate | GroupReach) -> Interval | None:
    ends = estimate.campaign_range
    return Interval(ends.low, ends.high) if estimate.HasField("campaign_range") else None


def worst_group(reach: Reach) -> Group | None:
    if not reach.HasField("worst_group"):
        return None
    group = reach.worst_group
    return Group(group.attribute, group.value, group.size, group.fraction, *interval_of(group))


def label(group: Group | GroupReach) -> str:
    return f"{group.attribute}: {group.value}"


def all_groups(reach: Reach) -> list[GroupReach]:
    return [*reach.groups, *reach.other_groups]


def summary_row(plan: Any) -> dict[str, Any]:
    """For a reply or a MethodResult, which both have `seeds` and a `reach`."""
    reach = plan.reach
    worst = worst_group(reach)
    has_cost = "cost" in plan.DESCRIPTOR.fields_by_name and plan.HasField("cost")
    return {
        "seeds": len(plan.seeds),
        "total": reach.total.fraction,
        **interval_of(reach.total)._asdict(),
        "worst_group": label(worst) if worst else None,
        "worst": worst.fraction if worst else math.nan,
        "gap": reach.gap.fraction if reach.HasField("gap") else math.nan,
        "cost": plan.cost if has_cost else math.nan,
    }


def by_group(reach: Reach) -> pd.DataFrame:
    """A row for everyone and for each group."""

    def row(name: str, size: int, estimate: Estimate | GroupReach) -> tuple[Any, ...]:
        one_campaign = campaign_range(estimate) or (math.nan, math.nan)
        return name, size, estimate.fraction, *interval_of(estimate), *one_campaign

    rows = [row("everyone", reach.audience_size, reach.total)]
    rows += [row(label(group), group.size, group) for group in all_groups(reach)]
    columns = ["group", "size", "plan", "low", "high", "campaign_low", "campaign_high"]
    return pd.DataFrame(rows, columns=columns).set_index("group")


def fractions(reach: Reach, like: Reach) -> list[float]:
    """A further column for by_group(like)."""
    known = {(g.attribute, g.value, g.kind): g.fraction for g in all_groups(reach)}
    keys = [(g.attribute, g.value, g.kind) for g in all_groups(like)]
    return [reach.total.fraction, *(known.get(key, math.nan) for key in keys)]


def groups_frame(reach: Reach, field: str) -> pd.DataFrame:
    """`low` and `high`, the interval that the report shows, come right after `fraction`."""
    groups = frame(reach, field)
    intervals = pd.DataFrame(
        [interval_of(group) for group in getattr(reach, field)],
        columns=list(Interval._fields),
        dtype=float,
    )
    cut = list(groups.columns).index("fraction") + 1
    return pd.concat([groups.iloc[:, :cut], intervals, groups.iloc[:, cut:]], axis=1)

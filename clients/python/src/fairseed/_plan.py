"""The results of the calls that choose and judge seeds. Reach is a fraction, 0 to 1."""

import functools

import pandas as pd

from fairseed import _files, _printing, _reach
from fairseed._enums import word
from fairseed._frames import stack
from fairseed._reach import Group, Interval
from fairseed._reach_result import ReachResult
from fairseed._result import M
from fairseed.v1 import campaign_pb2

_SEEDS_PRINTED = 20


class SeedsResult(ReachResult[M]):
    @property
    def total(self) -> float:
        """The fraction of the audience that is expected to be reached, seeds included."""
        return float(self._reply.reach.total.fraction)

    @property
    def interval(self) -> Interval:
        """Where `total` lies with about 95% probability. With a log, the credible interval."""
        return _reach.interval_of(self._reply.reach.total)

    @property
    def campaign_range(self) -> Interval | None:
        """Where nine single campaigns in ten fall. `total` is only their mean."""
        return _reach.campaign_range(self._reply.reach.total)

    @property
    def reached_before(self) -> float | None:
        """In a second wave: the part of `total` that had heard already."""
        return self._optional("reached_before")

    @property
    def first_wave_alone(self) -> float | None:
        """Where `reached` has times and a log is used: `total` with no further seeds."""
        reply = self._reply
        return reply.first_wave_alone.fraction if reply.HasField("first_wave_alone") else None

    @property
    def by_time(self) -> pd.DataFrame:
        """The `fraction` that is reached once a time has `elapsed`. Empty without a log."""
        curve = self.frame("reach.by_time")
        elapsed = pd.to_timedelta(curve["seconds"], unit="s")
        return pd.DataFrame({"elapsed": elapsed, "fraction": curve["fraction"]})

    @property
    def worst_group(self) -> Group | None:
        """The group that is reached least. None without groups."""
        return _reach.worst_group(self._reply.reach)

    @property
    def gap(self) -> float | None:
        """The best group's fraction minus the worst one's. None without groups."""
        reach = self._reply.reach
        return reach.gap.fraction if reach.HasField("gap") else None

    @property
    def summary(self) -> pd.DataFrame:
        """A row for the plan, and for each that it is compared with, indexed by their names.

        The columns are the number of `seeds`, the `total` with its `low` and `high`, the
        `worst_group` with its reach `worst`, the `gap` and the `cost`.
        """
        plans = {"plan": self._reply, **self._others()}
        rows = [_reach.summary_row(plan) for plan in plans.values()]
        return pd.DataFrame(rows, pd.Index(list(plans), name="name"))

    @property
    def table(self) -> pd.DataFrame:
        """The report's table: a row for everyone and for each group, indexed by their names.

        The columns are the group's `size`, the reach of the `plan` with its `low` and `high`, the
        ends of `campaign_range`, and the reach of each other row of `summary`.
        """
        table = _reach.by_group(self._reply.reach)
        for name, other in self._others().items():
            table[name] = _reach.fractions(other.reach, like=self._reply.reach)
        return table

    @property
    def seeds(self) -> pd.DataFrame:
        """A row for each seed, in the reply's order. The `history_` takes a log and an admin."""
        return self.frame("seeds")

    @property
    def groups(self) -> pd.DataFrame:
        """All about each group. `judged` is false for those that steer nothing, such as audits."""
        reach = self._reply.reach
        judged = _reach.groups_frame(reach, "groups").assign(judged=True)
        return stack([judged, _reach.groups_frame(reach, "other_groups").assign(judged=False)])

    @functools.cached_property
    def people_reach(self) -> pd.DataFrame:
        """Each person's chance of being reached."""
        if _files.PEOPLE_REACH not in self._files:
            raise ValueError("the call must be made with people_reach=True")
        return self._csv_file(_files.PEOPLE_REACH, "id")

    def _others(self) -> dict[str, campaign_pb2.MethodResult]:
        return {}

    def _sections(self) -> list[str]:
        seeds = self._reply.seeds
        ids = ", ".join(seed.id for seed in seeds[:_SEEDS_PRINTED])
        more = len(seeds) - _SEEDS_PRINTED
        return [
            _printing.paragraph(self._reply.headline),
            _printing.table(self.table, index=True),
            _printing.paragraph("Seeds:", ids, f"and {more:,} more" if more > 0 else ""),
        ]

    def _sources(self) -> dict[str, _files.Source]:
        return super()._sources() | {_files.PEOPLE_REACH: _files.artifact(self._reply.people_reach)}


class Plan(SeedsResult[campaign_pb2.FindFairSeedsResponse]):
    """The result of find_fair_seeds."""

    call = "find_fair_seeds"

    @property
    def method(self) -> str:
        """What chose the seeds, such as "optimize"."""
        return str(word(self.message.request, "method"))

    @property
    def objective(self) -> str | None:
        """What optimize maximized, such as "maximin"."""
        return word(self.message.request, "objective")

    @property
    def cost(self) -> float | None:
        """What the seeds cost together. None without costs."""
        return self._optional("cost")

    @property
    def cost_of_fairness(self) -> float:
        """Greedy's total minus this plan's."""
        return self.message.cost_of_fairness

    @property
    def comparisons(self) -> pd.DataFrame:
        """All about greedy, `compare_with` and top-referrers. `summary` has the gist."""
        return self.frame("comparisons")

    def _others(self) -> dict[str, campaign_pb2.MethodResult]:
        reply = self.message
        others = {str(word(other, "method")): other for other in reply.comparisons}
        if reply.HasField("own_seeds"):
            others["own-seeds"] = reply.own_seeds
        if reply.HasField("middle_course"):
            others["middle-course"] = reply.middle_course.result
        return others | {f"frontier-{i}": point for i, point in enumerate(reply.frontier, 1)}


class Evaluation(SeedsResult[campaign_pb2.EvaluateSeedsResponse]):
    """The result of evaluate_seeds."""

    call = "evaluate_seeds"

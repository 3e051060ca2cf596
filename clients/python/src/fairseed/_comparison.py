"""The result of comparing methods. Reach is a fraction, 0 to 1."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairseed import _printing, _reach
from fairseed._enums import word
from fairseed._frames import Labels, frame, labelled, row_each, stack
from fairseed._reach_result import ReachResult
from fairseed.v1 import campaign_pb2


class Comparison(ReachResult[campaign_pb2.CompareMethodsResponse]):
    """The result of compare_methods. Its tables begin with `method`, `objective` and `k`, or with
    `budgets` the `budget`. With `repeats`, all but `runs` and `spreads` are of the first run."""

    call = "compare_methods"

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each contender and k, with the columns of Plan.summary."""
        return pd.DataFrame(
            {**labels, **_reach.summary_row(curve.points[i])} for labels, curve, i in self._points()
        )

    @property
    def curves(self) -> pd.DataFrame:
        """The same rows, with all that the reply has on them."""
        return row_each((labels, curve.points[i]) for labels, curve, i in self._points())

    @property
    def seeds(self) -> pd.DataFrame:
        """A row for each seed of each contender and k."""
        return stack(
            labelled(labels, frame(curve.points[i], "seeds", id_type=self._id_type))
            for labels, curve, i in self._points()
        )

    @property
    def groups(self) -> pd.DataFrame:
        """A row for each group under each contender and k."""
        return stack(
            labelled(labels, _reach.groups_frame(curve.points[i].reach, "groups"))
            for labels, curve, i in self._points()
        )

    @property
    def runs(self) -> pd.DataFrame:
        """As `curves`, with a row for each `run`. Run 0 is the first."""
        return row_each(
            ({**labels, "run": number}, run.points[i])
            for labels, curve, i in self._points()
            for number, run in enumerate([curve, *curve.further_runs])
        )

    @property
    def spreads(self) -> pd.DataFrame:
        """The mean, deviation and range over the runs of the total, the worst group and the gap."""
        if not self.message.curves[0].spreads:
            raise ValueError("the call must be made with repeats=2 or more")
        return row_each((labels, curve.spreads[i]) for labels, curve, i in self._points())

    @property
    def returns(self) -> pd.DataFrame:
        """What each budget buys: `people`, those added since the last, and the cost of each."""
        if not self.message.request.budgets:
            raise ValueError("the call must be made with budgets")
        return row_each((labels, curve.returns[i]) for labels, curve, i in self._points())

    def _sections(self) -> list[str]:
        return [
            _printing.paragraph(self.message.headline),
            _printing.table(self.summary),
            _printing.table(self.returns) if self.message.request.budgets else "",
        ]

    def _points(self) -> Iterator[tuple[Labels, Any, int]]:
        """For each contender and k: its labels, its curve, and its index in the curve's lists."""
        request = self.message.request
        axis, values = ("budget", request.budgets) if request.budgets else ("k", request.k)
        for curve in self.message.curves:
            contender = {name: word(curve.contender, name) for name in ("method", "objective")}
            for index, value in enumerate(values):
                yield {**contender, axis: value}, curve, index

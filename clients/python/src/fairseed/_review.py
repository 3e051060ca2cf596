"""The result of reviewing a campaign. Reach is a fraction of the audience, 0 to 1."""

import datetime

import pandas as pd

from fairseed import _printing, _reach
from fairseed._reach import Interval
from fairseed._reach_result import ReachResult
from fairseed.v1.review_pb2 import ReviewCampaignResponse


class Review(ReachResult[ReviewCampaignResponse]):
    """The result of review_campaign."""

    call = "review_campaign"

    @property
    def actual(self) -> float:
        """The fraction that adopted, for any reason."""
        return self.message.actual.total.fraction

    @property
    def caused(self) -> float:
        """The fraction that is put down to the seeds. It is an attribution, and no experiment."""
        return self.message.caused.total.fraction

    @property
    def forecast(self) -> float:
        """What `caused` was expected to be; for a running campaign, by now."""
        return self.message.forecast.total.fraction

    @property
    def campaign_range(self) -> Interval | None:
        """Where nine campaigns in ten were to fall."""
        return _reach.campaign_range(self.message.forecast.total)

    @property
    def percentile(self) -> float:
        """Where `caused` falls among single campaigns as forecast, 0 to 100. Below 5 is a flop."""
        return self.message.percentile

    @property
    def fairness_percentile(self) -> float | None:
        """Below 5, the campaign was less fair than planned. None for fewer than two groups."""
        return self._optional("fairness_percentile")

    @property
    def running(self) -> bool:
        """Whether more is yet to come. Only times and a log can show that."""
        return self.message.running

    @property
    def elapsed(self) -> datetime.timedelta | None:
        """From the start of the campaign to `as_of`. None without times."""
        seconds = self._optional("elapsed_seconds")
        return None if seconds is None else datetime.timedelta(seconds=seconds)

    @property
    def final_forecast(self) -> float:
        """What `caused` was expected to be at the campaign's end."""
        return self.message.final_forecast.total.fraction if self.running else self.forecast

    @property
    def table(self) -> pd.DataFrame:
        """The report's table: a row for everyone and for each group, indexed by their names.

        The columns are the group's `size`, its `actual`, `caused` and `forecast`, the ends of the
        range of one campaign, and the `percentile`.
        """
        reply = self.message
        table = _reach.by_group(reply.forecast)
        table.insert(1, "actual", _reach.fractions(reply.actual, like=reply.forecast))
        table.insert(2, "caused", _reach.fractions(reply.caused, like=reply.forecast))
        ranked = [reply.percentile, *reply.group_percentiles]
        table["percentile"] = ranked + [float("nan")] * (len(table) - len(ranked))
        return table.drop(columns=["low", "high"]).rename(columns={"plan": "forecast"})

    def _sections(self) -> list[str]:
        return [
            _printing.paragraph(self.message.headline),
            _printing.table(self.table, index=True),
        ]

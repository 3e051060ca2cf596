"""The result of learning from a log."""

import functools

import pandas as pd

from fairseed import _files, _printing
from fairseed._enums import word
from fairseed._reach import Interval
from fairseed._result import Result
from fairseed.v1.learning_pb2 import LearnInfluenceResponse


class Influence(Result[LearnInfluenceResponse]):
    """The result of learn_influence."""

    call = "learn_influence"

    @property
    def finding(self) -> str:
        """What the log shows: "influence", "little-or-no-influence" or "too-thin"."""
        return str(word(self.message, "finding"))

    @property
    def influenced_share(self) -> float:
        """The fraction of the adoptions that word of mouth caused."""
        return self.message.influenced_share

    @property
    def interval(self) -> Interval:
        """The credible interval of `influenced_share`."""
        return Interval(self.message.influenced_interval.low, self.message.influenced_interval.high)

    @property
    def viral_coefficient(self) -> float:
        """The people whom an adopter directly brings in, on average."""
        return self.message.viral_coefficient

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's adoptions, and its backtest."""
        return self.frame("groups")

    @property
    def sways(self) -> pd.DataFrame:
        """How strongly each group, the `source`, sways each `target` of the same attribute."""
        groups = self.message.groups
        labels = pd.DataFrame(
            [(g.attribute, g.value, groups[sway.group].value) for g in groups for sway in g.sways],
            columns=["attribute", "source", "target"],
        )
        return labels.join(self.frame("groups.sways").filter(regex="^(?!group)"))

    @functools.cached_property
    def probabilities(self) -> pd.DataFrame:
        """The learned probability of each direction of each edge."""
        return self._csv_file(_files.PROBABILITIES, "source", "target")

    def _sections(self) -> list[str]:
        groups = self.groups[["attribute", "value", "size", "adoptions", "influenced_share"]]
        return [
            _printing.paragraph(self.message.headline),
            _printing.table(groups) if len(groups) else "",
        ]

    def _sources(self) -> dict[str, _files.Source]:
        export = "ExportProbabilities", {"name": self.message.probabilities}
        return super()._sources() | {_files.PROBABILITIES: export}

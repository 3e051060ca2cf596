"""What the results that estimate reach have: the assumptions that they rest on."""

import pandas as pd

from fairseed._enums import word
from fairseed._result import M, Result


class ReachResult(Result[M]):
    @property
    def probability_source(self) -> str:
        """Where the edges' probabilities came from, such as "log" or "weighted-cascade"."""
        return str(word(self._reply.assumptions, "probability_source"))

    @property
    def finding(self) -> str | None:
        """What the log shows, as in Influence. None if no log was used."""
        return word(self._reply.assumptions, "finding")

    @property
    def inferred_groups(self) -> pd.DataFrame:
        """With `infer_groups`: how well each attribute's blanks could be inferred."""
        return self.frame("assumptions.inferred_groups")

    @property
    def inferred_values(self) -> pd.DataFrame:
        """The same for each value of those attributes."""
        values = self.frame("assumptions.inferred_groups.values")
        values = values.rename(columns={"inferred_groups_attribute": "attribute"})
        return values.filter(regex="^(?!inferred_groups_)")

    def _optional(self, field: str) -> float | None:
        return float(getattr(self._reply, field)) if self._reply.HasField(field) else None

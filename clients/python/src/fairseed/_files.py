"""The files that belong to a result, such as its report."""

import contextlib
import warnings
from collections.abc import Mapping
from typing import Any

from fairseed._connection import Connection, request_for
from fairseed._deadline import Deadline
from fairseed._errors import Error

REPORT = "report.html"
PEOPLE_REACH = "people_reach.csv"
PROBABILITIES = "probabilities.csv"
TRAINING_EDGES = "training_edges.csv"
VECTORS = "vectors.parquet"

Source = tuple[str, Mapping[str, Any]]  # The call that sends a file, and its options.


def artifact(name: str) -> Source:
    return "DownloadArtifact", {"name": name}


class Files:
    """Downloads each file once. Without a connection, it has only those that it was given."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        connection: Connection | None,
        held: Mapping[str, bytes],
    ) -> None:
        self._sources = {file: source for file, source in sources.items() if source[1]["name"]}
        self._connection = connection
        self._held = dict(held)

    def __contains__(self, file: str) -> bool:
        """Whether the reply names it."""
        return file in self._sources

    def read(
        self, file: str, deadline: Deadline | None = None, patience: float | None = None
    ) -> bytes:
        if file not in self._held:
            if self._connection is None:
                raise Error("NOT_FOUND", "NOT_SAVED", f"this result was saved without {file}")
            method, options = self._sources[file]
            self._held[file] = self._connection.download(
                method,
                request_for(method, options),
                deadline or self._connection.deadline(None),
                patience,
            )
        return self._held[file]

    def fetch_report(self, deadline: Deadline) -> None:
        """Tries once. A token that was refused is not tried again, which spares the audit log."""
        if self._connection is not None and not self._connection.was_denied("DownloadArtifact"):
            with contextlib.suppress(Error):
                self.read(REPORT, deadline, patience=0)

    def all_available(self) -> dict[str, bytes]:
        """Warns of the rest: a result is worth keeping without them."""
        for file in self._sources if self._connection is not None else ():
            try:
                self.read(file)
            except Error as error:
                warnings.warn(f"the result is saved without {file}: {error}", stacklevel=4)
        return dict(self._held)

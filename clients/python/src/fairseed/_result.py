"""What the results of all long calls have: the reply, its warnings and its report."""

import io
import os
import secrets
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd
from google.protobuf.message import Message

from fairseed import _archive, _csv, _files, _id_types, _notebook, _printing
from fairseed._channel import StrPath
from fairseed._connection import Connection
from fairseed._errors import Error
from fairseed._frames import frame

M = TypeVar("M", bound=Message)


class Result(Generic[M]):
    """The result of a long call. It can be saved and pickled, and then needs no server.

    The report and the other files take an admin's token. The report comes with the result. The
    others are downloaded on first use or by `save`, which takes an open client.

    Attributes:
        message: The whole reply, in which ids are text and enums are numbers.
        job: The name of the job that gave it.
    """

    call: ClassVar[str]  # The method that gives it.

    def __init__(self, contents: _archive.Contents, connection: Connection | None) -> None:
        self.message: M = contents.reply
        self.job = contents.job
        self._reply = contents.reply  # For the fields that several replies share.
        self._id_type = contents.id_type
        self._files = _files.Files(self._sources(), connection, contents.files)

    @property
    def warnings(self) -> list[str]:
        """What a reader of the result should know, in sentences."""
        return list(self._reply.warnings)

    @property
    def warning_codes(self) -> list[str]:
        """A stable code for each warning, such as "unknown_ids". Old results have none."""
        return list(self._reply.warning_codes)

    @property
    def report(self) -> str:
        """The server's report, an HTML page."""
        return self._files.read(_files.REPORT).decode()

    def frame(self, path: str) -> pd.DataFrame:
        """Any messages of the reply, such as "targets" or "frontier.seeds". See fairseed.frame."""
        return frame(self.message, path, id_type=self._id_type)

    def save(self, path: StrPath) -> None:
        """Writes the result and its files as one ZIP file, for fairseed.load.

        A file that cannot be downloaded is left out, with a warning. A failure leaves `path` as
        it was.
        """
        contents = self._contents()
        partial = Path(f"{os.fspath(path)}.{secrets.token_hex(4)}.part")
        try:
            with partial.open("xb") as file:
                _archive.write(contents, file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def __getstate__(self) -> bytes:
        file = io.BytesIO()
        _archive.write(self._contents(), file)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        Result.__init__(self, _archive.read(io.BytesIO(state)), None)

    def __repr__(self) -> str:
        warnings = _printing.warnings(self.warnings, self.warning_codes)
        return _printing.page([*self._sections(), warnings])

    def _repr_html_(self) -> str:
        try:
            return _notebook.sandboxed(self._files.read(_files.REPORT, patience=0).decode())
        except Error as error:
            return _notebook.preformatted(f"{self!r}\n\nThe report cannot be shown. {error}")

    def _sections(self) -> list[str]:
        """What is printed before the warnings."""
        raise NotImplementedError

    def _sources(self) -> dict[str, _files.Source]:
        return {_files.REPORT: _files.artifact(self._reply.report)}

    def _contents(self) -> _archive.Contents:
        files = self._files.all_available()
        return _archive.Contents(self.call, self.job, self._id_type, self.message, files)

    def _csv_file(self, file: str, *id_columns: str) -> pd.DataFrame:
        return self._with_ids(_csv.read(self._files.read(file), list(id_columns)), *id_columns)

    def _with_ids(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        ids: dict[str, Any] = {c: _id_types.restore(table[c], self._id_type) for c in columns}
        return table.assign(**ids)

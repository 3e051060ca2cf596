"""A saved result: a ZIP file with result.json, reply.pb, and the result's files such as its report.

result.json names the format, the call, the job and the type of the ids. reply.pb is the call's
response in protobuf's binary encoding, which outlasts the renaming of a field.
"""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import IO, Any

from google.protobuf.message import DecodeError

from fairseed.v1.job_pb2 import JobResult

_FORMAT = 1
_INDEX = "result.json"
_REPLY = "reply.pb"


@dataclasses.dataclass(frozen=True)
class Contents:
    call: str  # The field of JobResult.
    job: str
    id_type: str
    reply: Any
    files: Mapping[str, bytes]


def write(contents: Contents, file: IO[bytes]) -> None:
    index = {
        "format": _FORMAT,
        "call": contents.call,
        "job": contents.job,
        "id_type": contents.id_type,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps(index))
        archive.writestr(_REPLY, contents.reply.SerializeToString())
        for name, data in contents.files.items():
            archive.writestr(name, data)


def read(file: IO[bytes]) -> Contents:
    """Raises ValueError for what is no saved result."""
    try:
        with zipfile.ZipFile(file) as archive:
            index = json.loads(archive.read(_INDEX))
            if index["format"] == _FORMAT and index["call"] in JobResult.DESCRIPTOR.fields_by_name:
                call = index["call"]
                files = {name: archive.read(name) for name in archive.namelist() if name != _INDEX}
                reply = type(getattr(JobResult(), call)).FromString(files.pop(_REPLY))
                return Contents(call, index["job"], index["id_type"], reply, files)
    except (zipfile.BadZipFile, zlib.error, DecodeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"this is no saved result, or a damaged one: {error}") from None
    raise ValueError("a later release of fairseed saved this result; upgrade the client")

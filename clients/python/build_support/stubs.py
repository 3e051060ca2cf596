"""Generates the package fairseed.v1 in src/, from the contract: python stubs.py PROTO_FOLDER

It has protoc's messages, and options.py with a TypedDict for each message, which lets editors and
type checkers see the keyword arguments of a call. Those types say what fairseed._options accepts.
Its PLAIN_KEYWORDS lists the keywords that stand for a field of an inner message.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from grpc_tools import protoc

SOURCES = Path(__file__).resolve().parents[1] / "src"
PACKAGE = "fairseed.v1"
PREAMBLE = '''"""The options of each message. Generated from the contract."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

from google.protobuf.message import Message
from pandas import DataFrame


class _ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class _Plan(Protocol):
    @property
    def seeds(self) -> DataFrame: ...


_Table = DataFrame | _ArrowTable | _Plan
'''
# protoc makes its code refuse any protobuf older than itself. The contract uses nothing new,
# so without this check the code is what the protoc of protobuf 4.25 would write.
VERSION_CHECK = re.compile(
    r"^(from google.protobuf import runtime_version .*|_runtime_version\.Validate[^)]*\))\n",
    re.MULTILINE,
)
# A request takes the fields of these as its own keywords.
OPENED = ("campaign", "constraints", "targets", "audience", "diffusion")
SCALARS = {
    FieldDescriptor.TYPE_BOOL: "bool",
    FieldDescriptor.TYPE_BYTES: "bytes | PathLike[str]",
    FieldDescriptor.TYPE_DOUBLE: "float",
    FieldDescriptor.TYPE_ENUM: "str | int",
    FieldDescriptor.TYPE_FLOAT: "float",
    FieldDescriptor.TYPE_STRING: "str | int | Message",
}


def compile_contract(protos: Path) -> descriptor_pb2.FileDescriptorSet:
    with tempfile.NamedTemporaryFile() as descriptors:
        status = protoc.main(
            [
                "protoc",
                f"--proto_path={protos}",
                f"--proto_path={resources.files('grpc_tools') / '_proto'}",
                f"--python_out={SOURCES}",
                f"--pyi_out={SOURCES}",
                f"--descriptor_set_out={descriptors.name}",
                "--include_imports",
                *sorted(map(str, protos.glob("fairseed/v1/*.proto"))),
            ]
        )
        if status != 0:
            sys.exit(f"cannot compile the contract in {protos}")
        return descriptor_pb2.FileDescriptorSet.FromString(descriptors.read())


def class_name(message: Descriptor) -> str:
    return str(message.full_name).removeprefix(PACKAGE).replace(".", "")


def annotation(field: FieldDescriptor) -> str:
    message = field.message_type
    if field.name == "id_type":
        one = "str | type"
    elif message is None:
        one = SCALARS.get(field.type, "int")
    elif message.GetOptions().map_entry:
        return "Mapping[str, object]"
    elif message.full_name == "google.protobuf.Duration":
        one = "float | str | timedelta | Message"
    elif message.full_name == "google.protobuf.Timestamp":
        one = "date | str | Message"
    elif message.full_name == f"{PACKAGE}.ImportOptions.Rows":
        one = 'Literal["all"] | Mapping[str, object] | Message'
    elif message.full_name == f"{PACKAGE}.PeopleFilter":
        one = "Mapping[str, object] | Message"
    elif message.full_name == f"{PACKAGE}.PreviousPlan":
        one = "PreviousPlan | Message | Iterable[str | int] | _Table"
    elif message.file.package != PACKAGE:
        one = "Message"
    else:
        one = f"{class_name(message)} | Message" + (" | str | int" if field.is_repeated else "")
    return f"{one} | Iterable[{one}] | _Table" if field.is_repeated else one


def keywords(message: Descriptor) -> dict[str, tuple[tuple[str, ...], FieldDescriptor]]:
    """Each keyword's field, and the fields that lead to it. A message's own fields come first."""
    found: dict[str, tuple[tuple[str, ...], FieldDescriptor]] = {
        field.name: ((), field) for field in message.fields
    }
    for outer in message.fields:
        if message.name.endswith("Request") and outer.name in OPENED and outer.message_type:
            for name, (way, field) in keywords(outer.message_type).items():
                found.setdefault(name, ((outer.name, *way), field))
    return found


def plain_keywords(messages: Iterable[Descriptor]) -> str:
    ways = {
        message.full_name: plain
        for message in messages
        if (plain := {name: way for name, (way, _) in keywords(message).items() if way})
    }
    return f"PLAIN_KEYWORDS: dict[str, dict[str, tuple[str, ...]]] = {ways}\n"


def typed_dicts(messages: Iterable[Descriptor]) -> Iterator[str]:
    for message in messages:
        if message.GetOptions().map_entry:
            continue
        fields = [
            f"    {name}: {annotation(field)} | None\n"
            for name, (_, field) in keywords(message).items()
        ]
        body = "".join(fields) or "    pass\n"
        yield f"class {class_name(message)}(TypedDict, total=False):\n{body}"
        yield from typed_dicts(message.nested_types)


def main(protos: Path) -> None:
    folder = SOURCES / "fairseed/v1"
    shutil.rmtree(folder, ignore_errors=True)
    pool = descriptor_pool.DescriptorPool()
    messages: list[Descriptor] = []
    for file in compile_contract(protos).file:
        pool.Add(file)
        if file.package == PACKAGE:
            messages += pool.FindFileByName(file.name).message_types_by_name.values()
    for module in folder.glob("*_pb2.py"):
        module.write_text(VERSION_CHECK.sub("", module.read_text()))
    options = [PREAMBLE, *typed_dicts(messages), plain_keywords(messages)]
    (folder / "options.py").write_text("\n\n".join(options))
    (folder / "__init__.py").write_text('"""The public contract. Generated."""\n')


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

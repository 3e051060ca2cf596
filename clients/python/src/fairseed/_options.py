"""Turns keyword arguments into a request, by the message's descriptor."""

import datetime
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from fairseed import _hints, _lists, _times
from fairseed._enums import number_of
from fairseed._errors import blaming
from fairseed._fields import is_repeated
from fairseed._text import text
from fairseed.v1.campaign_pb2 import PreviousPlan, Seed
from fairseed.v1.graph_pb2 import Graph, ImportOptions, PeopleFilter
from fairseed.v1.job_pb2 import JobRequest
from fairseed.v1.reach_pb2 import Adoption

M = TypeVar("M", bound=Message)

_LISTS_OF_LABELS = ("values", "blank_values")  # The only lists of text that may hold True or a day.
_READERS = {Seed.DESCRIPTOR: _lists.seeds, Adoption.DESCRIPTOR: _lists.adoptions}


def build(kind: type[M], options: Mapping[str, Any]) -> M:
    """Raises TypeError or ValueError, with the option's path, for what the contract cannot hold."""
    message = kind()
    _fill(message, options, "", kind.DESCRIPTOR)
    return message


def graph_name(graph: str | Graph, *, pinned: bool) -> str:
    """A `pinned` Graph stands for its own version, and any other for all of its name's."""
    if isinstance(graph, Graph):
        return f"{graph.name}@{graph.version}" if pinned else graph.name
    if not isinstance(graph, str):
        raise TypeError(f"give a graph's name or what upload_graph returned, not {_kind(graph)}")
    return graph if graph.startswith("graphs/") else f"graphs/{graph}"


def _kind(value: Any) -> str:
    return f"a value of type {type(value).__name__}"


def _fill(message: Any, options: Mapping[str, Any], prefix: str, call: Any) -> None:
    """`call` describes the request, in which a misplaced option is looked for."""
    keywords = _hints.keywords_of(message.DESCRIPTOR)
    for name in options:
        if name not in keywords:
            advice = _hints.advice(str(name), message.DESCRIPTOR, call)
            raise TypeError(f"there is no option {prefix}{name}; {advice}")
    # A plain keyword adds to the message that holds it, so that message must be there first.
    for name in sorted(options, key=lambda name: len(keywords[name])):
        if options[name] is None:
            continue
        holder = message
        for step in keywords[name]:
            holder = getattr(holder, step)
            holder.SetInParent()
        if keywords[name] and any(field.name == name for field, _ in holder.ListFields()):
            raise TypeError(f"{prefix}{name} is given twice, once in {prefix}{keywords[name][0]}")
        _set_field(holder, holder.DESCRIPTOR.fields_by_name[name], options[name], prefix, call)


def _set_field(message: Any, field: Any, value: Any, prefix: str, call: Any) -> None:
    path = prefix + field.name
    if field.containing_oneof and (rival := message.WhichOneof(field.containing_oneof.name)):
        raise TypeError(f"give {prefix}{rival} or {path}, not both")
    if field.name == "reached":  # With times, it is short for `adoptions`.
        with blaming(path):
            value = _lists.table_or_same(value)
            if _lists.has_times(value):
                field = message.DESCRIPTOR.fields_by_name["adoptions"]
    target = getattr(message, field.name)
    if field.message_type is None:
        with blaming(path):
            if is_repeated(field):
                target.extend(_scalar(field, item) for item in _lists.people(value))
            elif isinstance(value, list | range) and f"{field.name}s" in call.fields_by_name:
                raise TypeError(f"give one value, or several as {field.name}s")
            else:
                setattr(message, field.name, _scalar(field, value))
    elif field.message_type.GetOptions().map_entry:
        _set_map(target, field.message_type, value, path)
    elif is_repeated(field):
        with blaming(path):
            records = _records(field.message_type, value)
        for record in records:
            _set_message(target.add(), record, path, call)
    else:
        is_call = isinstance(message, JobRequest)
        _set_message(target, value, path, field.message_type if is_call else call)


def _records(kind: Any, value: Any) -> list[Any]:
    """The messages of a list, or their fields."""
    is_by_attribute = isinstance(value, Mapping) and set(value).isdisjoint(kind.fields_by_name)
    if kind is PeopleFilter.DESCRIPTOR and is_by_attribute:
        return _matches("attribute", value)
    items = _READERS.get(kind, _lists.records)(value)
    first = kind.fields[0].name  # A bare value stands for it, as a Seed's id does.
    return [item if isinstance(item, Mapping | Message) else {first: item} for item in items]


def _set_message(target: Any, value: Any, path: str, call: Any) -> None:
    target.SetInParent()
    if isinstance(value, type(target)):
        target.CopyFrom(value)
    elif isinstance(target, ImportOptions.Rows):
        with blaming(path):
            fields = _rows(value)
        _fill(target, fields, f"{path}.", call)
    elif isinstance(value, Mapping):
        _fill(target, value, f"{path}.", call)
    elif isinstance(target, PreviousPlan):
        _fill(target, {"seeds": value}, f"{path}.", call)
    elif isinstance(target, Duration):
        with blaming(path):
            target.FromNanoseconds(round(_times.seconds(value) * 1e9))
    elif isinstance(target, Timestamp):
        with blaming(path):
            target.FromMicroseconds(_times.microseconds_since_1970(value))
    else:
        names = ", ".join(target.DESCRIPTOR.fields_by_name)
        raise TypeError(f"{path}: give a dict, not {_kind(value)}; its keys may be {names}")


def _rows(value: Any) -> Mapping[str, Any]:
    """The fields of Rows, from "all", from values by column, or from those fields themselves."""
    if isinstance(value, str) and value == "all":
        return {"all": True}
    if not isinstance(value, Mapping):
        raise TypeError('give "all", or a dict such as {"event": "purchase"}')
    if set(value) <= set(ImportOptions.Rows.DESCRIPTOR.fields_by_name):
        return value
    return {"matching": _matches("column", value)}


def _matches(key: str, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{key: name, "values": list(_lists.items(kept))} for name, kept in values.items()]


def _set_map(target: Any, entry: Descriptor, value: Any, path: str) -> None:
    key_field, value_field = entry.fields
    with blaming(path):
        for key, item in dict(value).items():
            target[_scalar(key_field, key)] = _scalar(value_field, item)


def _scalar(field: FieldDescriptor, value: Any) -> Any:
    if hasattr(value, "as_py"):  # An element of an Arrow array.
        value = value.as_py()
    if field.enum_type is not None and isinstance(value, str):
        return number_of(field.enum_type, value)
    if field.type == FieldDescriptor.TYPE_BYTES and isinstance(value, os.PathLike):
        return Path(value).read_bytes()
    if field.type == FieldDescriptor.TYPE_STRING:
        return _string(field, value)
    return value.item() if isinstance(value, np.generic) else value


def _string(field: FieldDescriptor, value: Any) -> str:
    if field.name == "graph":
        return graph_name(value, pinned=True)
    if field.name == "id_type" and isinstance(value, type | np.dtype):
        return value.__name__.lower() if isinstance(value, type) else value.name
    if isinstance(value, Message) and hasattr(value, "name"):  # A Job or an Embedding.
        return str(value.name)
    # Tuples and frozen sets are ids in NetworkX.
    may_be_text = isinstance(value, str | bytes | tuple | frozenset)
    is_table = hasattr(type(value), "columns")  # A lazy one cannot be iterated over.
    is_result = hasattr(type(value), "warning_codes")
    if is_table or is_result or (isinstance(value, Message | Iterable) and not may_be_text):
        raise TypeError(f"give text or a number, not {_kind(value)}")
    if is_repeated(field):
        _check_list_item(field, value)
    spelled = text(value)
    if isinstance(value, float | np.floating) and "e+" in spelled:
        # In a list of people to leave out or to erase, it would silently match no one.
        raise ValueError(f"{spelled} is too large for a float to be exact; give integers or text")
    return spelled


def _check_list_item(field: FieldDescriptor, value: Any) -> None:
    """As text these would match no one, and the server passes over unknown people in a list."""
    if isinstance(value, os.PathLike):
        raise TypeError("give the values, not a path; read the file first")
    if isinstance(value, bool | np.bool_) and field.name not in _LISTS_OF_LABELS:
        raise TypeError("give the values, not a mask of True and False")
    if isinstance(value, datetime.date) and field.name not in _LISTS_OF_LABELS:
        raise TypeError("give the people, not times; a table may hold both")
    if isinstance(value, tuple) and len(value) == 1:
        raise TypeError("give the values, not rows of one value each")

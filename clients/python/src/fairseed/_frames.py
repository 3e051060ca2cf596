"""Lays out the repeated fields of a reply as DataFrames, by their descriptors."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from fairseed import _id_types
from fairseed._enums import short_names
from fairseed._fields import holds_people, is_repeated
from fairseed.v1.graph_pb2 import Graph

Fields = tuple[Any, ...]  # The descriptors on the way from a message to one of its values.
Labels = Mapping[Any, Any]  # The columns that a message's rows begin with.

_TIMESTAMP = "google.protobuf.Timestamp"
_FLOATS = (FieldDescriptor.TYPE_DOUBLE, FieldDescriptor.TYPE_FLOAT)


def frame(message: Message, path: str, *, id_type: str | None = None) -> pd.DataFrame:
    """The messages at a path such as "reach.groups", one in each row.

    An inner message's fields become columns such as `interval_low`, and its lists of messages are
    left out. A field that is not set is missing, and an enum has its short name. Where the path
    goes through a list, as "comparisons.seeds" does, each row begins with its parent's other
    fields, under the list's name: `comparisons_method`. Ids have the `id_type`, by default that of
    the graph which the message describes.
    """
    if id_type is None:
        graph = getattr(message, "graph", message)
        id_type = graph.import_options.id_type if isinstance(graph, Graph) else _id_types.TEXT
    descriptor: Any = message.DESCRIPTOR
    rows: list[tuple[Any, ...]] = [(message,)]  # The message at each step of the path.
    columns: dict[str, tuple[int, Fields]] = {}
    names = path.split(".")
    for depth, name in enumerate(names, 1):
        field = descriptor.fields_by_name.get(name)
        if field is None or field.message_type is None:
            raise KeyError(f"{descriptor.name} has no field {name} that holds messages")
        descriptor = field.message_type
        rows = [(*row, child) for row in rows for child in _children(row[-1], field)]
        for fields in _leaves(descriptor):
            column = _name(fields)
            if depth == len(names):
                columns[column] = depth, fields
            elif is_repeated(field) and fields[0].name != names[depth]:
                columns[f"{name}_{column}"] = depth, fields
    return pd.DataFrame(
        {
            column: _column((row[depth] for row in rows), fields, id_type)
            for column, (depth, fields) in columns.items()
        }
    )


def row_each(rows: Iterable[tuple[Labels, Message]]) -> pd.DataFrame:
    """For one or more messages of one type. A label takes the place of a field of the same name."""
    labels, messages = zip(*rows, strict=True)
    front = pd.DataFrame(list(labels))
    leaves = (fields for fields in _leaves(messages[0].DESCRIPTOR) if _name(fields) not in front)
    return front.join(pd.DataFrame({_name(fields): _column(messages, fields) for fields in leaves}))


def labelled(labels: Labels, table: pd.DataFrame) -> pd.DataFrame:
    """Puts a constant column for each label in front."""
    return pd.concat([pd.DataFrame(dict(labels), table.index), table], axis=1)


def stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """An empty table would turn the others' columns into objects."""
    parts = list(tables)
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


def _name(fields: Fields) -> str:
    return "_".join(field.name for field in fields)


def _children(message: Message, field: Any) -> Any:
    value = getattr(message, field.name)
    return value if is_repeated(field) else [value] * message.HasField(field.name)


def _leaves(descriptor: Any) -> Iterator[Fields]:
    for field in descriptor.fields:
        inner = field.message_type
        if inner is None or inner.full_name == _TIMESTAMP:
            yield (field,)
        elif not is_repeated(field):
            yield from ((field, *rest) for rest in _leaves(inner))


def _column(
    messages: Iterable[Message], fields: Fields, id_type: str = _id_types.TEXT
) -> "pd.Series[Any]":
    field = fields[-1]
    values = [_value(message, fields) for message in messages]
    if field.enum_type is not None:
        short = short_names(field.enum_type).get
        values = [[*map(short, v)] if isinstance(v, list) else short(v) for v in values]
    elif holds_people(field):
        if not is_repeated(field):
            return _id_types.restore(pd.Series(values), id_type)
        values = [ids and [_id_types.restore_one(one, id_type) for one in ids] for ids in values]
    elif field.message_type is not None:
        times = [None if time is None else time.ToNanoseconds() for time in values]
        return pd.to_datetime(pd.Series(times, dtype="Int64"), unit="ns", utc=True)
    return pd.Series(
        values, dtype=float if field.type in _FLOATS and not is_repeated(field) else None
    )


def _value(message: Any, fields: Fields) -> Any:
    for field in fields:
        if field.has_presence and not message.HasField(field.name):
            return None
        message = getattr(message, field.name)
    return list(message) if is_repeated(fields[-1]) else message

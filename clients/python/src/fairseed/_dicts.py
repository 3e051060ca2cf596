"""Turns a message into plain Python values, by its descriptor."""

import datetime
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from fairseed._enums import short_names
from fairseed._fields import is_repeated


def to_dict(message: Message) -> dict[str, Any]:
    """Every field of a message, such as a job, a graph or a result's `message`.

    Enums are words, as in `to_dict(job)["state"] == "running"`. Times are datetimes in UTC, and
    durations are timedeltas. An enum, a message or an optional field that is not set is None.
    """
    return {field.name: _field(message, field) for field in message.DESCRIPTOR.fields}


def _field(message: Message, field: Any) -> Any:
    if field.has_presence and not message.HasField(field.name):
        return None
    value = getattr(message, field.name)
    if field.message_type is not None and field.message_type.GetOptions().map_entry:
        return dict(value)
    return [_value(field, item) for item in value] if is_repeated(field) else _value(field, value)


def _value(field: Any, value: Any) -> Any:
    if field.enum_type is not None:
        return short_names(field.enum_type).get(value)
    if isinstance(value, Timestamp):
        return value.ToDatetime(datetime.UTC)
    if isinstance(value, Duration):
        return value.ToTimedelta()
    return to_dict(value) if isinstance(value, Message) else value

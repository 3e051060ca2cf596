"""The short spelling of enum values: "fair-embedding" for METHOD_FAIR_EMBEDDING."""

from typing import Any

from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.message import Message


def short_names(enum: EnumDescriptor) -> dict[int, str]:
    """By number, without the zero, which means that the field is not set."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {
        value.number: value.name.removeprefix(prefix).lower().replace("_", "-")
        for value in enum.values
        if value.number != 0
    }


def word(message: Message, field: str) -> str | None:
    """The short name of a message's enum field. None if it is not set."""
    enum: Any = message.DESCRIPTOR.fields_by_name[field].enum_type
    return short_names(enum).get(getattr(message, field))


def number_of(enum: EnumDescriptor, name: str) -> int:
    if name in enum.values_by_name:
        return int(enum.values_by_name[name].number)
    numbers = {short: number for number, short in short_names(enum).items()}
    try:
        return numbers[name.lower().replace("_", "-")]
    except KeyError:
        raise ValueError(f"{name!r} is not one of {', '.join(numbers)}") from None

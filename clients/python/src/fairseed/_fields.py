"""What the descriptors say about a field."""

from typing import Any

from fairseed.v1 import marks_pb2


def holds_people(field: Any) -> bool:
    """Whether the contract marks it as a person's id, or a list of those."""
    mark = field.GetOptions().Extensions[marks_pb2.holds]
    return mark in (marks_pb2.HOLDS_PERSON, marks_pb2.HOLDS_SEED)


def is_repeated(field: Any) -> bool:
    """Old descriptors lack `is_repeated`, and new ones `label`."""
    return isinstance(field.default_value, list)

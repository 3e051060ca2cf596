"""Says what to do about an option that a message lacks."""

import difflib
import functools
from collections.abc import Iterator
from typing import Any

from fairseed.v1.graph_pb2 import ImportOptions
from fairseed.v1.job_pb2 import JobRequest
from fairseed.v1.options import PLAIN_KEYWORDS

Path = tuple[str, ...]

_NOT_SEARCHED = ("inline_graph", "intended_call")  # Their fields are no options of the call.


@functools.cache
def keywords_of(message: Any) -> dict[str, Path]:
    """Each name that a message takes, with the fields that lead to the one which holds it."""
    own: dict[str, Path] = dict.fromkeys(message.fields_by_name, ())
    return own | PLAIN_KEYWORDS.get(message.full_name, {})


def advice(name: str, message: Any, call: Any) -> str:
    """`message` lacks the option, and is the call's request or a part of that."""
    places = sorted((path for path in _paths(call) if path[-1] == name), key=len)
    calls = [f.name for f in JobRequest.DESCRIPTOR.fields if name in keywords_of(f.message_type)]
    if name in ImportOptions.DESCRIPTOR.fields_by_name:
        calls.insert(0, "upload_graph")
    if calls and name not in keywords_of(call):
        return f"it is an option of {', '.join(calls)}"
    if places:
        shortest = (path for path in places if len(path) == len(places[0]))
        return "give it as " + " or ".join(map(_spelled, shortest))
    names = list(keywords_of(message))
    # The command line says --group and --cost-column for group_attributes and cost_attribute.
    stem = name.removesuffix("s").replace("_column", "_attribute")
    close = [other for other in names if f"_{stem}_" in f"_{other}_"]
    close = difflib.get_close_matches(name, names, n=1, cutoff=0.8) or close
    close = close or difflib.get_close_matches(name, names, n=1)
    return f"did you mean {close[0]}?" if close else f"there are {', '.join(names)}"


def _paths(message: Any) -> Iterator[Path]:
    """Every way to write an option, but for those inside a list."""
    yield from ((name,) for name in keywords_of(message))
    for name, way in keywords_of(message).items():
        holder = message
        for step in way:
            holder = holder.fields_by_name[step].message_type
        field = holder.fields_by_name[name]
        inner = field.message_type
        if field.has_presence and inner and inner.file.package == message.file.package:
            if name not in _NOT_SEARCHED:
                yield from ((name, *rest) for rest in _paths(inner))


def _spelled(path: Path) -> str:
    value = "..."
    for name in reversed(path[1:]):
        value = f'{{"{name}": {value}}}'
    return f"{path[0]}={value}"

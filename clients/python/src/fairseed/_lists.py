"""Reads whatever a caller may give for a list: one value, an iterable, a table or a result."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from fairseed import _columns
from fairseed._arrow import table_of
from fairseed._text import is_missing, text


def items(value: Any) -> Iterable[Any]:
    """A single value is a list of one."""
    if isinstance(value, Mapping) and type(value).__module__.startswith("networkx."):
        return list(value)  # A view such as graph.nodes, which maps people to their attributes.
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [value]
    if isinstance(value, set | frozenset):
        # A set's order differs between processes, and the same request_id needs the same request.
        return sorted(value, key=text)
    # A Series' own iterator would widen float32, and hide that an id was rounded.
    return value.array if isinstance(value, pd.Series) else value


def people(value: Any) -> Iterable[Any]:
    """A table gives its column of ids."""
    value = table_or_same(value)
    return items(_ids(value) if isinstance(value, pd.DataFrame) else value)


def seeds(value: Any) -> Iterable[Any]:
    """A table gives its ids and its column `engaged`, whatever else it holds."""
    value = table_or_same(value)
    if not isinstance(value, pd.DataFrame):
        return items(value)
    return _rows(id=_ids(value), engaged=value.get("engaged"))


def adoptions(value: Any) -> Iterable[Any]:
    """A table gives its ids, and any times and referrers. It must be of one item and one kind."""
    value = table_or_same(value)
    if not isinstance(value, pd.DataFrame):
        return items(value)
    for name, column in _all_columns(value).items():
        if _columns.name_key(name) in _columns.OF_ITEMS_OR_KINDS:
            values = sorted({text(cell).strip().casefold() for cell in column.dropna().unique()})
            if len(values) > 1:
                raise ValueError(
                    f"the column {name!r} has several values, such as {values[0]!r} and "
                    f"{values[1]!r}; keep only the campaign's adoptions, or drop that column if "
                    "all rows are such"
                )
    times = _column(value, _columns.OF_TIMES, "times")
    dated = [name for name, column in _all_columns(value).items() if column.dtype.kind == "M"]
    if times is None and dated:
        raise TypeError(
            f'rename the column {dated[0]!r} to "time" if it says when, or else drop it'
        )
    return _rows(
        id=_ids(value), time=times, referrer=_column(value, _columns.OF_REFERRERS, "referrers")
    )


def has_times(value: Any) -> bool:
    return (
        isinstance(value, pd.DataFrame) and _column(value, _columns.OF_TIMES, "times") is not None
    )


def records(value: Any) -> Iterable[Any]:
    """A table gives a dict for each row, without its blanks."""
    table = table_or_same(value)
    if not isinstance(table, pd.DataFrame):
        return items(value)
    if "id" in table.index.names and "id" not in table.columns:
        table = table.reset_index("id")
    rows = table.to_dict("records")
    return ({key: cell for key, cell in row.items() if not is_missing(cell)} for row in rows)


def table_or_same(value: Any) -> Any:
    """A DataFrame for any table, and for a result with seeds. It uses up a stream."""
    if (table := table_of(value)) is not None:
        return table.to_pandas(types_mapper=pd.ArrowDtype)  # Integers with blanks stay exact.
    return value.seeds if isinstance(getattr(type(value), "seeds", None), property) else value


def _rows(**columns: "pd.Series[Any] | None") -> Iterator[dict[str, Any]]:
    given = {name: items(column) for name, column in columns.items() if column is not None}
    for row in zip(*given.values(), strict=True):
        yield {name: cell for name, cell in zip(given, row, strict=True) if not is_missing(cell)}


def _ids(table: pd.DataFrame) -> "pd.Series[Any]":
    ids = _column(table, _columns.OF_NODES, "people")
    if ids is None:
        raise TypeError(
            f"none of the columns {list(_all_columns(table))} has a name for people, such as id, "
            'user_id or customer; rename one, or give the column itself, as in table["email"]'
        )
    return ids


def _column(table: pd.DataFrame, known: Iterable[set[str]], what: str) -> "pd.Series[Any] | None":
    columns = _all_columns(table)
    names = list(columns)
    found = [names[place] for place in _columns.named(names, known)]
    if not found:
        return None
    first = columns[found[0]]
    # A merge leaves the same ids under two names.
    if any([*map(text, columns[other])] != [*map(text, first)] for other in found[1:]):
        raise TypeError(f"the {what} could be in any of the columns {found}; keep only one")
    return first


def _all_columns(table: pd.DataFrame) -> "dict[Any, pd.Series[Any]]":
    """With the named levels of its index."""
    columns = dict(table.items())
    for level, name in enumerate(table.index.names):
        if name is not None:
            columns.setdefault(name, table.index.get_level_values(level).to_series())
    return columns

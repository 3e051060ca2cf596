"""Encodes a DataFrame or an Arrow table as Parquet, which the server reads like any such file."""

import contextlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fairseed._arrow import left_out, plain_columns
from fairseed._text import is_missing, is_nested, text

Objects = npt.NDArray[np.object_]
Column = tuple[str, Any]  # A name, and an Arrow array or Objects that are yet to become text.

# What pandas calls the levels of an unnamed index in Arrow and Parquet. The server knows the first.
UNNAMED_INDEX = "__index_level_0__"
_UNNAMED_LEVEL = "__index_level_1__"
_MOST_FIELDS = 100  # Dicts with more keys among them are maps, whose keys are data.
_ROW_GROUP = 1 << 17
_CACHED_STRINGS = 1 << 11  # Few enough to stay in a core's cache between the passes of str.join.
# Dictionaries of ids overflow and only cost time, and the server reads no statistics. Without
# Arrow's own schema, it sees only Parquet's types, whatever the version of pyarrow.
_SETTINGS = {"use_dictionary": False, "write_statistics": False, "store_schema": False}


def encode(
    table: pd.DataFrame | pa.Table, *, index_may_hold_ids: bool = False, are_edges: bool = False
) -> memoryview:
    """Where an index may hold the ends of edges, the server must find the ends by their names."""
    if isinstance(table, pd.DataFrame):
        columns = _flat(with_index(table, index_may_hold_ids))
    else:
        columns = _flat(zip(table.column_names, table.columns, strict=True))
    if are_edges and has_unnamed_keys(table):
        columns.append(("index", left_out(len(table))))

    def row_group(start: int) -> pa.Table:
        arrays = [_arrow(column[start : start + _ROW_GROUP]) for _, column in columns]
        return pa.table(arrays, names=[name for name, _ in columns])

    # Converting objects takes the GIL and writing does not, so the two can overlap.
    sink = pa.BufferOutputStream()
    schema = row_group(len(table)).schema
    with pq.ParquetWriter(sink, schema, **_SETTINGS) as writer, ThreadPoolExecutor(2) as pool:
        for rows in pool.map(row_group, range(0, len(table), _ROW_GROUP)):
            writer.write_table(rows)
    return memoryview(sink.getvalue())


def is_row_numbers(index: "pd.Index[Any]") -> bool:
    """Whether it is the index that pandas gives a table by default."""
    return isinstance(index, pd.RangeIndex) and (index.name, index.start, index.step) == (
        None,
        0,
        1,
    )


def has_unnamed_keys(table: pd.DataFrame | pa.Table) -> bool:
    """Whether its index lacks a name, and is more than the row numbers that a filter leaves."""
    if not isinstance(table, pd.DataFrame):
        return _UNNAMED_LEVEL in table.column_names
    return None in table.index.names and not pd.api.types.is_integer_dtype(table.index)


def with_index(frame: pd.DataFrame, index_may_hold_ids: bool) -> Iterator[tuple[Any, Any]]:
    """A named index comes first, where the server looks for ids that have no common name."""
    index = frame.index
    for level, name in enumerate(index.names):
        if name is not None and name not in frame.columns:
            yield name, index.get_level_values(level)
    yield from frame.items()
    if index_may_hold_ids and set(index.names) == {None} and not is_row_numbers(index):
        levels = map(index.get_level_values, range(index.nlevels))
        yield UNNAMED_INDEX, max(levels, key=lambda values: values.is_unique)  # As ids are.


def _flat(named: Iterable[tuple[Any, Any]]) -> list[Column]:
    columns: list[Column] = []
    for name, values in named:
        if isinstance(values, pd.Series | pd.Index):
            values = _from_pandas(values)
        split = _object_columns if isinstance(values, np.ndarray) else plain_columns
        columns += split(str(name), values)
    return columns


def _from_pandas(values: "pd.Series[Any] | pd.Index[Any]") -> Any:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(values).codes
        return _arrow(_from_pandas(dtype.categories)).take(pa.array(codes, mask=codes < 0))
    if isinstance(dtype, pd.SparseDtype):
        return _from_pandas(pd.Series(values.to_numpy()))
    # Arrow would make a struct of each of pd.cut's intervals, and a bare count of each period.
    if dtype == "object" or isinstance(dtype, pd.IntervalDtype | pd.PeriodDtype):
        return values.to_numpy(object)
    return pa.array(values, from_pandas=True)


def _object_columns(name: str, objects: Objects) -> list[Column]:
    """A column of dicts, which is how pandas holds a struct, gives one for each key."""
    if not any(map(is_nested, objects[:_ROW_GROUP])):
        return [(name, objects)]
    if all(isinstance(value, dict) or is_missing(value) for value in objects):
        rows = [value if isinstance(value, dict) else {} for value in objects]
        keys = dict.fromkeys(key for row in rows for key in row)
        if len(keys) <= _MOST_FIELDS:
            return _flat(
                (f"{name}.{key}", np.fromiter((row.get(key) for row in rows), object))
                for key in keys
            )
    return [(name, left_out(len(objects)))]


def _arrow(column: Any) -> Any:
    return _texts(column) if isinstance(column, np.ndarray) else column


def _texts(objects: Objects) -> Any:
    # Ids point to strings all over the heap. For those, joining in Python and splitting in Arrow
    # takes about half as long as Arrow's own conversion.
    with contextlib.suppress(TypeError):  # Some are not strings.
        starts = range(0, len(objects), _CACHED_STRINGS)
        joined = ["\0".join(objects[start : start + _CACHED_STRINGS].tolist()) for start in starts]
        texts = pc.split_pattern(pa.array(joined, pa.large_string()), "\0").flatten()
        if len(texts) == len(objects):  # None holds the separator.
            return texts
    return pa.array([text(value) for value in objects], pa.large_string())

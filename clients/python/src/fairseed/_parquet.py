"""Encodes a DataFrame or an Arrow table as Parquet, which the server reads like any such file."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fairseed._text import is_nested, text

Objects = npt.NDArray[np.object_]

# What pandas calls an unnamed index in Parquet. The server knows the name.
_UNNAMED_INDEX = "__index_level_0__"
_UNITS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_ROW_GROUP = 1 << 17
_CACHED_STRINGS = 1 << 11  # Few enough to stay in a core's cache between the passes of str.join.
# Dictionaries of ids overflow and only cost time, and the server reads no statistics. Without
# Arrow's own schema, it sees only Parquet's types, whatever the version of pyarrow.
_SETTINGS = {"use_dictionary": False, "write_statistics": False, "store_schema": False}


def encode(table: Any, *, index_may_hold_ids: bool) -> memoryview:
    sink = pa.BufferOutputStream()
    if isinstance(table, pd.DataFrame):
        _write_frame(table, index_may_hold_ids, sink)
    else:
        table = pa.table(table)
        columns = [_durations_as_seconds(column) for column in table.columns]
        pq.write_table(pa.table(columns, names=table.column_names), sink, **_SETTINGS)
    return memoryview(sink.getvalue())


def is_row_numbers(index: "pd.Index[Any]") -> bool:
    """Whether it is the index that pandas gives a table by default."""
    return isinstance(index, pd.RangeIndex) and (index.name, index.start, index.step) == (
        None,
        0,
        1,
    )


def _durations_as_seconds(column: Any) -> Any:
    """Parquet has no durations, so the server would see a count without its unit."""
    if not pa.types.is_duration(column.type):
        return column
    counts = column.cast(pa.int64()).cast(pa.float64(), safe=False)
    return pc.divide(counts, _UNITS_PER_SECOND[column.type.unit])


def _write_frame(frame: pd.DataFrame, index_may_hold_ids: bool, sink: Any) -> None:
    named = [(str(name), _column(values)) for name, values in _columns(frame, index_may_hold_ids)]

    def row_group(start: int) -> pa.Table:
        arrays = [_arrow(column[start : start + _ROW_GROUP]) for _, column in named]
        return pa.table(arrays, names=[name for name, _ in named])

    # Converting objects takes the GIL and writing does not, so the two can overlap.
    schema = row_group(len(frame)).schema
    with pq.ParquetWriter(sink, schema, **_SETTINGS) as writer, ThreadPoolExecutor(2) as pool:
        for rows in pool.map(row_group, range(0, len(frame), _ROW_GROUP)):
            writer.write_table(rows)


def _columns(frame: pd.DataFrame, index_may_hold_ids: bool) -> Iterator[tuple[Any, Any]]:
    """A named index comes first, where the server looks for ids that have no common name."""
    index = frame.index
    for level, name in enumerate(index.names):
        if name is not None and name not in frame.columns:
            yield name, index.get_level_values(level)
    yield from frame.items()
    if index_may_hold_ids and index.names == [None] and not is_row_numbers(index):
        yield _UNNAMED_INDEX, index


def _column(values: "pd.Series[Any] | pd.Index[Any]") -> Any:
    """An Arrow array, or Python objects that are yet to become text."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(values).codes
        return _arrow(_column(dtype.categories)).take(pa.array(codes, mask=codes < 0))
    if isinstance(dtype, pd.SparseDtype):
        return _column(pd.Series(values.to_numpy()))
    # Arrow would make a struct of each of pd.cut's intervals, and a bare count of each period.
    if dtype != "object" and not isinstance(dtype, pd.IntervalDtype | pd.PeriodDtype):
        return _durations_as_seconds(pa.array(values, from_pandas=True))
    objects = values.to_numpy(object)
    if any(map(is_nested, objects[:_ROW_GROUP])):
        # The server leaves out a column of lists, but takes it as a sign of an adjacency list.
        return pa.nulls(len(objects), pa.list_(pa.null()))
    return objects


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

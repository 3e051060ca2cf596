"""Encodes a DataFrame or an Arrow table as Parquet, which the server reads like any such file."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fairseed._text import is_nested, text

# What pandas calls an unnamed index in Parquet. The server knows the name.
_UNNAMED_INDEX = "__index_level_0__"


def encode(table: Any, *, index_may_hold_ids: bool) -> memoryview:
    arrow = (
        _from_pandas(table, index_may_hold_ids)
        if isinstance(table, pd.DataFrame)
        else pa.table(table)
    )
    sink = pa.BufferOutputStream()
    # Dictionaries of ids overflow and only cost time, and the server reads no statistics. Without
    # Arrow's own schema, it sees only Parquet's types, whatever the version of pyarrow.
    pq.write_table(arrow, sink, use_dictionary=False, write_statistics=False, store_schema=False)
    return memoryview(sink.getvalue())


def _from_pandas(frame: pd.DataFrame, index_may_hold_ids: bool) -> pa.Table:
    """A named index comes first, where the server looks for ids that have no common name."""
    index = frame.index
    columns: list[tuple[Any, pd.Series[Any] | pd.Index[Any]]] = [
        (name, index.get_level_values(level))
        for level, name in enumerate(index.names)
        if name is not None and name not in frame.columns
    ]
    columns += frame.items()
    if index_may_hold_ids and index.names == [None] and not isinstance(index, pd.RangeIndex):
        columns.append((_UNNAMED_INDEX, index))
    return pa.table(
        [_array(values) for _, values in columns], names=[str(name) for name, _ in columns]
    )


def _array(values: "pd.Series[Any] | pd.Index[Any]") -> Any:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(values).codes
        return _array(dtype.categories).take(pa.array(codes, mask=codes < 0))
    if isinstance(dtype, pd.SparseDtype):
        return _array(pd.Series(values.to_numpy()))
    # Arrow would make a struct of each of pd.cut's intervals, and a bare count of each period.
    if not isinstance(dtype, pd.IntervalDtype | pd.PeriodDtype):
        if dtype != "object" or _is_plain(values):
            try:
                return pa.array(values, from_pandas=True)
            except OverflowError:  # Python's integers may have more than 64 bits.
                pass
        elif any(map(is_nested, values)):
            # The server leaves out a column of lists, but takes it as a sign of an adjacency list.
            return pa.nulls(len(values), pa.list_(pa.null()))
    return pa.array([text(value) for value in values], pa.large_string())


def _is_plain(objects: "pd.Series[Any] | pd.Index[Any]") -> bool:
    return pd.api.types.infer_dtype(objects) in ("string", "integer")

"""Names the type of a caller's ids, and turns the server's text back into that type.

The name travels in ImportOptions.id_type, so stored graphs and saved results hold these names.
"""

import ast
import contextlib
import decimal
import itertools
import numbers
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fairseed._text import is_missing, text

TEXT = ""
_VALUES_EXAMINED = 1000
_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_FLOATS = ["float32", "float64"]
_PARSERS: dict[str, Callable[[str], Any]] = {
    "int": int,  # Python's, of any size.
    **dict.fromkeys(_INTEGERS, int),
    **dict.fromkeys(_FLOATS, float),
    "decimal": decimal.Decimal,
    "uuid": uuid.UUID,
    "tuple": ast.literal_eval,
}
_CLASSES: dict[type | tuple[type, ...], str] = {
    numbers.Integral: "int",
    (float, np.floating): "float64",
    decimal.Decimal: "decimal",
    uuid.UUID: "uuid",
    tuple: "tuple",
}


def check(id_type: str) -> None:
    if id_type not in (TEXT, "str", *_PARSERS):
        raise ValueError(f"id_type: {id_type!r} is not one of str, {', '.join(_PARSERS)}")


def of_values(values: Iterable[Any]) -> str:
    """Among text, as in [1, "guest"], the other type counts: restore leaves the text alone."""
    for value in itertools.islice(values, _VALUES_EXAMINED):
        for kind, name in _CLASSES.items():
            if isinstance(value, kind) and not isinstance(value, bool) and not is_missing(value):
                return name
    return TEXT


def of_pandas(values: "pd.Series[Any] | pd.Index[Any]") -> str:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return of_pandas(dtype.categories)
    if isinstance(dtype, pd.ArrowDtype):
        return of_arrow(dtype.pyarrow_dtype)
    name = dtype.name.lower()  # Int64 is int64 with blanks.
    if name in _INTEGERS + _FLOATS:
        return name
    return of_values(values.array[:_VALUES_EXAMINED]) if name == "object" else TEXT


def of_arrow(kind: pa.DataType) -> str:
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return of_arrow(kind.value_type)
    if pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()):
        return str(np.dtype(kind.to_pandas_dtype()))
    if pa.types.is_decimal(kind):
        return "decimal"
    return "uuid" if getattr(kind, "extension_name", "") == "arrow.uuid" else TEXT


def restore(texts: "pd.Series[Any]", id_type: str) -> "pd.Series[Any]":
    """An id that is not of the type, as "guest" and "007" are no integers, stays text."""
    if id_type not in _PARSERS:
        return texts
    dtype = "int64" if id_type == "int" else id_type
    if dtype in _INTEGERS:
        with contextlib.suppress(pa.ArrowInvalid):
            spelled = pa.array(texts, pa.large_string())
            integers = spelled.cast(dtype)
            if integers.cast(spelled.type).equals(spelled):
                return pd.Series(np.array(integers), texts.index, name=texts.name)
    codes, distinct = pd.factorize(texts)
    values = np.fromiter((restore_one(one, id_type) for one in distinct), object)
    restored = pd.Series(values[codes], texts.index, dtype=object, name=texts.name)
    if dtype in _FLOATS and all(isinstance(value, float) for value in values):
        return restored.astype(np.dtype(dtype))
    return restored.infer_objects()


def restore_one(spelled: str, id_type: str) -> Any:
    with contextlib.suppress(KeyError, ValueError, TypeError, SyntaxError, ArithmeticError):
        value = _PARSERS[id_type](spelled)
        if text(value) == spelled:
            return value
    return spelled

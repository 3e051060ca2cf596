"""Reads the lengths of time and the moments that a caller gives."""

import datetime
import numbers
import re

import numpy as np
import pandas as pd

Duration = float | str | datetime.timedelta

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}  # The command line's.
_WITH_UNIT = re.compile(rf"(\d*\.?\d+) ?([{''.join(_UNITS)}])")


def seconds(length: object) -> float:
    if isinstance(length, datetime.timedelta):
        return length.total_seconds()
    if isinstance(length, np.timedelta64):
        return float(length / np.timedelta64(1, "s"))
    if isinstance(length, numbers.Real):
        return float(length)
    if isinstance(length, str) and (match := _WITH_UNIT.fullmatch(length)):
        return float(match[1]) * _UNITS[match[2]]
    raise TypeError(f'give seconds, a timedelta, or text such as "36h" or "7d"; not {length!r}')


def microseconds_since_1970(moment: object) -> int:
    """A time without a zone is in UTC. Numbers and 03/04/2025 could each mean several times."""
    advice = f"give a datetime, as pd.to_datetime makes them, or ISO 8601 text; not {moment!r}"
    if isinstance(moment, str):
        try:
            moment = datetime.datetime.fromisoformat(moment)
        except ValueError:
            raise ValueError(advice) from None
    if not isinstance(moment, datetime.date | np.datetime64) or pd.isna(moment):
        raise TypeError(advice)
    return pd.Timestamp(moment).value // 1000

"""Lays out a result as text."""

import itertools
import math
import re
import textwrap
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

_WIDTH = 100
_MOST_ROWS = 60
# With these, a label from a graph could steer a terminal, or reverse the figures after it.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def page(sections: Iterable[str]) -> str:
    return _CONTROLS.sub("\ufffd", "\n\n".join(filter(None, sections)))


def paragraph(*sentences: str) -> str:
    text = " ".join(filter(None, sentences))
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def percent(fraction: float, like: float | None = None) -> str:
    """To a tenth of a point, or finer if `like`, by default the fraction, is below one point."""
    points = 100 * (fraction if like is None else like)
    decimals = 1 - math.floor(math.log10(points)) if 0 < points < 1 else 1
    return f"{100 * fraction:.{decimals}f}%"


def amount(number: float) -> str:
    return f"{number:,.6f}".rstrip("0").rstrip(".")


_AMOUNTS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(["budget", "cost"], amount),
    **dict.fromkeys(["cost_per_person", "cost_per_added_person"], "{:,.2f}".format),
    **dict.fromkeys(["people", "added_people"], "{:,.1f}".format),
    "percentile": "{:.0f}".format,
}


def table(rows: pd.DataFrame, *, index: bool = False) -> str:
    """Floats are fractions, but for those of _AMOUNTS. Columns without a value are left out."""
    rows = rows.dropna(axis="columns", how="all").rename_axis(None)
    for name, spelled in _AMOUNTS.items():
        if name in rows:
            rows[name] = rows[name].map(spelled, na_action="ignore")
    fractions = rows.select_dtypes(float).to_numpy()
    typical = float(np.median(fractions[fractions > 0])) if (fractions > 0).any() else 0
    texts = {name: "" for name, dtype in rows.dtypes.items() if dtype.kind == "O"}
    return rows.fillna(texts).to_string(
        index=index, float_format=lambda x: percent(x, typical), na_rep="", max_rows=_MOST_ROWS
    )


def warnings(sentences: Iterable[str], codes: Iterable[str]) -> str:
    return "\n".join(
        paragraph(f"Warning ({code}):" if code else "Warning:", sentence)
        for sentence, code in itertools.zip_longest(sentences, codes)
    )

"""Reads the CSV files that the server exports."""

import io
import re

import pandas as pd

# The apostrophe that keeps a spreadsheet from running an id such as "@ann" as a formula. A negative
# number gets none. See CsvField in lib/io/export.cc.
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])(?!-[0-9.]*\Z)")


def read(data: bytes, id_columns: list[str]) -> pd.DataFrame:
    """Ids stay the text that they are, be it "007" or "NA"."""
    table = pd.read_csv(io.BytesIO(data), dtype=dict.fromkeys(id_columns, str), na_filter=False)
    for column in id_columns:
        guarded = table[column].str.startswith("'")
        table.loc[guarded, column] = [_GUARD.sub("", text) for text in table[column][guarded]]
    return table

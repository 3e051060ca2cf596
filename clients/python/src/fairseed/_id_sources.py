"""Finds the type of the ids in a graph's tables."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from fairseed import _columns, _id_types
from fairseed._arrow import table_of
from fairseed._graphml import NetworkXGraph
from fairseed._parquet import UNNAMED_INDEX, with_index
from fairseed.v1.graph_pb2 import ImportOptions


def of_upload(tables: Mapping[str, object], options: ImportOptions) -> str:
    """That of the first table which shows one. The nodes lead: results are merged with them."""
    nodes, edges, events = (_types(tables.get(name)) for name in ("nodes", "edges", "events"))
    candidates = [
        *_of_people(nodes, options.id_column, _columns.OF_NODES[:1]),
        *_of_people(edges, options.source_column, _columns.OF_EDGES),
        *list(edges.values())[:1],
        *_of_people(events, options.person_column, _columns.OF_EVENTS),
        # The server tells by their values whether an unnamed index or a column holds the ids.
        *([] if UNNAMED_INDEX in nodes else nodes.values()),
    ]
    return candidates[0] if candidates else _id_types.TEXT


def of_inline_graph(graph: object) -> str:
    if not isinstance(graph, Mapping):
        return _id_types.TEXT
    tables = {}
    for name in ("nodes", "edges", "events"):
        rows = graph.get(name)
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            rows = pd.DataFrame(rows)
        tables[name] = rows if (table := table_of(rows)) is None else table
    return of_upload(tables, ImportOptions())


def _of_people(types: Mapping[str, str], chosen: str, known: Sequence[set[str]]) -> list[str]:
    """A chosen column is given by its name, or by its number."""
    places = _columns.named(list(types), [{_columns.name_key(chosen)}] if chosen else known)
    if not places and chosen.isdecimal():
        places = [int(chosen) - 1]
    return [id_type for place, id_type in enumerate(types.values()) if place in places]


def _types(source: Any) -> dict[str, str]:
    """The type that each column would give as the ids. Empty for a file that has no types."""
    if isinstance(source, pd.DataFrame):
        columns = with_index(source, index_may_hold_ids=True)
        return {str(name): _id_types.of_pandas(values) for name, values in columns}
    if isinstance(source, pa.Table):
        return _of_fields(source.schema)
    if isinstance(source, NetworkXGraph):
        return {"source": _id_types.of_values(source.nodes)}
    if isinstance(source, str | os.PathLike):
        with contextlib.suppress(OSError, pa.ArrowException), open(source, "rb") as file:
            return _of_fields(pq.read_schema(file))
    elif isinstance(source, Sequence) and source:
        return _types(source[0])
    return {}


def _of_fields(fields: Any, prefix: str = "") -> dict[str, str]:
    types: dict[str, str] = {}
    for field in fields:
        if pa.types.is_struct(field.type):
            types |= _of_fields(field.type, f"{prefix}{field.name}.")
        else:
            types[prefix + field.name] = _id_types.of_arrow(field.type)
    return types

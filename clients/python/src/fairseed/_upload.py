"""Turns the tables of a graph into the messages of UploadGraph."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from fairseed import _graphml, _parquet
from fairseed._channel import StrPath
from fairseed._connection import Connection
from fairseed._graphml import NetworkXGraph
from fairseed._progress import transfer_bar
from fairseed.v1 import graph_pb2
from fairseed.v1.fairseed_service_pb2 import UploadGraphRequest

_PIECE_BYTES = 1 << 20  # As the contract advises.


@runtime_checkable
class ArrowTable(Protocol):
    """Whatever has Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table = pd.DataFrame | ArrowTable | StrPath | Sequence[StrPath]


@dataclasses.dataclass(frozen=True)
class _Part:
    """One file of a table. It can be read again, for a retry."""

    table: str  # The field of UploadGraphRequest.
    name: str
    content: Path | memoryview
    size: int

    def pieces(self) -> Iterator[bytes]:
        yield b""  # So that an empty file arrives too.
        if isinstance(self.content, Path):
            with self.content.open("rb") as file:
                yield from iter(lambda: file.read(_PIECE_BYTES), b"")
        else:
            for start in range(0, self.size, _PIECE_BYTES):
                yield bytes(self.content[start : start + _PIECE_BYTES])


def upload(
    connection: Connection,
    header: UploadGraphRequest.Header,
    tables: Mapping[str, Table | NetworkXGraph | None],
    progress: bool | None,
) -> graph_pb2.Graph:
    settle_direction(header.options, tables["edges"])
    parts = [part for table, source in tables.items() for part in _parts(table, source)]
    with transfer_bar(sum(part.size for part in parts), progress) as bar:

        def requests() -> Iterator[UploadGraphRequest]:
            bar.reset()
            bar.set_description_str("uploading")
            yield UploadGraphRequest(header=header)
            for part in parts:
                for data in part.pieces():
                    yield UploadGraphRequest(**{part.table: {"file": part.name, "data": data}})
                    bar.update(len(data))
            bar.set_description_str("importing")

        graph: graph_pb2.Graph = connection.send("UploadGraph", requests)
    return graph


def settle_direction(options: graph_pb2.ImportOptions, edges: object) -> None:
    """The command line's default, under which the server refuses a table that looks directed."""
    if not options.direction:
        options.direction = graph_pb2.DIRECTION_ASSUME_UNDIRECTED
    one_way = options.direction in (graph_pb2.DIRECTION_INFLUENCES, graph_pb2.DIRECTION_FOLLOWS)
    if one_way and isinstance(edges, NetworkXGraph) and not edges.is_directed():
        raise ValueError("an undirected NetworkX graph does not keep which end of an edge is first")


def _parts(table: str, source: object) -> list[_Part]:
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        return [_file(table, Path(source))]
    if isinstance(source, pd.Series) and table == "nodes":
        # One attribute, with the ids in its index.
        source = source.to_frame().rename_axis(str(source.index.name or "id"))
    if isinstance(source, pd.DataFrame | ArrowTable):
        parquet = _parquet.encode(source, index_may_hold_ids=table == "nodes")
        return [_Part(table, table, parquet, len(parquet))]
    if isinstance(source, NetworkXGraph) and table == "edges":
        graphml = _graphml.encode(source)
        return [_Part(table, "the NetworkX graph", graphml, len(graphml))]
    if isinstance(source, Sequence) and all(isinstance(s, str | os.PathLike) for s in source):
        if not source:
            raise ValueError(f"{table}: the list of files is empty")
        return [_file(table, Path(path)) for path in source]
    raise TypeError(
        f"{table}: give a DataFrame, an Arrow table, a path or a list of paths, or as the edges a "
        f"NetworkX graph; not a value of type {type(source).__name__}"
    )


def _file(table: str, path: Path) -> _Part:
    size = path.stat().st_size
    if not path.is_file():
        # A pipe cannot be read again for a retry. Of a folder, the server knows which files count.
        raise ValueError(
            f"{table}: {path} is not a plain file; for a folder, give the list of its parts, or "
            "let the server read it with import_graph"
        )
    return _Part(table, os.fsencode(path).decode(errors="replace"), path, size)

"""Turns tables into the messages of UploadGraph, AppendGraph and UploadEmbedding."""

import dataclasses
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
from google.protobuf.message import Message

from fairseed import _graphml, _id_sources, _id_types, _parquet
from fairseed._arrow import ArrowTable, table_of
from fairseed._channel import StrPath
from fairseed._connection import Connection, request_for
from fairseed._deadline import Deadline
from fairseed._errors import Error, blaming
from fairseed._graphml import NetworkXGraph
from fairseed._progress import transfer_bar
from fairseed.v1 import graph_pb2
from fairseed.v1.embedding_pb2 import Embedding
from fairseed.v1.fairseed_service_pb2 import (
    GetGraphRequest,
    UploadEmbeddingRequest,
    UploadGraphRequest,
)

_PIECE_BYTES = 1 << 20  # As the contract advises.
# The command line's. Under it the server refuses a table that looks directed.
DEFAULT_DIRECTION = graph_pb2.DIRECTION_ASSUME_UNDIRECTED

Table = pd.DataFrame | pd.Series | ArrowTable | StrPath | Sequence[StrPath]
Vectors = pd.DataFrame | ArrowTable | StrPath | npt.NDArray[np.floating[Any]]
Ids = Iterable[object] | StrPath


@dataclasses.dataclass(frozen=True)
class _Part:
    """One file of a table. It can be read again, for a retry."""

    table: str  # The field of the request that carries it.
    name: str
    content: Path | memoryview
    size: int
    hint: str = ""  # What the server cannot know, if it should refuse the table.

    def pieces(self) -> Iterator[bytes]:
        yield b""  # So that an empty file arrives too.
        if isinstance(self.content, Path):
            with self.content.open("rb") as file:
                yield from iter(lambda: file.read(_PIECE_BYTES), b"")
        else:
            for start in range(0, self.size, _PIECE_BYTES):
                yield bytes(self.content[start : start + _PIECE_BYTES])


def upload_graph(
    connection: Connection,
    header: UploadGraphRequest.Header,
    sources: Mapping[str, object],
    deadline: Deadline,
    progress: bool | None,
) -> graph_pb2.Graph:
    options = header.options
    _id_types.check(options.id_type)
    options.direction = options.direction or DEFAULT_DIRECTION
    _check_direction(options.direction, sources["edges"])
    tables, parts = _read(sources)
    options.id_type = options.id_type or _id_sources.of_upload(tables, options)
    graph: graph_pb2.Graph = _send(connection, "UploadGraph", header, parts, deadline, progress)
    return graph


def append_graph(
    connection: Connection,
    header: UploadGraphRequest.Header,
    sources: Mapping[str, object],
    deadline: Deadline,
    progress: bool | None,
) -> graph_pb2.Graph:
    """The server takes each option that the header lacks from the graph's last upload."""
    options = header.options
    _id_types.check(options.id_type)
    if all(source is None for source in sources.values()):
        raise TypeError("give edges, nodes or events to append")
    if isinstance(sources["edges"], NetworkXGraph):
        stored = connection.call("GetGraph", GetGraphRequest(name=header.name), deadline)
        _check_direction(options.direction or stored.direction, sources["edges"])
        if stored.import_options.source_column and not options.source_column:
            options.source_column, options.target_column = "source", "target"
    if isinstance(nodes := sources["nodes"], pd.Series) and nodes.index.names == [None]:
        options.id_column = options.id_column or "id"  # As _attribute names the index.
    _, parts = _read(sources)
    graph: graph_pb2.Graph = _send(connection, "AppendGraph", header, parts, deadline, progress)
    return graph


def upload_embedding(
    connection: Connection,
    header: UploadEmbeddingRequest.Header,
    vectors: Vectors,
    ids: Ids | None,
    deadline: Deadline,
    progress: bool | None,
) -> Embedding:
    parts = [_vectors(vectors)] if ids is None else [_vectors(vectors), _ids(ids)]
    embedding: Embedding = _send(connection, "UploadEmbedding", header, parts, deadline, progress)
    return embedding


def _send(
    connection: Connection,
    method: str,
    header: Message,
    parts: list[_Part],
    deadline: Deadline,
    progress: bool | None,
) -> Any:
    with transfer_bar(sum(part.size for part in parts), progress) as bar:

        def requests() -> Iterator[Message]:
            bar.reset()
            bar.set_description_str("uploading")
            yield request_for(method, {"header": header})
            for part in parts:
                for data in part.pieces():
                    yield request_for(method, {part.table: {"file": part.name, "data": data}})
                    bar.update(len(data))
            bar.set_description_str("importing")

        try:
            return connection.send(method, requests, deadline)
        except Error as error:
            hints = [part.hint for part in parts if part.hint]
            if error.code != "INVALID_ARGUMENT" or not hints:
                raise
            raise Error(error.code, error.reason, ". ".join([error.message, *hints])) from None


def _check_direction(direction: int, edges: object) -> None:
    one_way = direction in (graph_pb2.DIRECTION_INFLUENCES, graph_pb2.DIRECTION_FOLLOWS)
    if one_way and isinstance(edges, NetworkXGraph) and not edges.is_directed():
        raise ValueError("an undirected NetworkX graph does not keep which end of an edge is first")


def _read(sources: Mapping[str, object]) -> tuple[dict[str, object], list[_Part]]:
    """Gives each source as a table, if it is one, and the parts to send. A stream is read once."""
    tables, parts = {}, []
    for table, source in sources.items():
        with blaming(table):
            if isinstance(source, pd.Series):
                source = _attribute(source) if table == "nodes" else _named_column(source)
            elif (rows := table_of(source)) is not None:
                source = rows
        tables[table] = source
        parts += _parts(table, source)
    return tables, parts


def _parts(table: str, source: object) -> list[_Part]:
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        return [_file(table, Path(source))]
    if part := _encoded(table, source):
        return [part]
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


def _attribute(values: "pd.Series[Any]") -> pd.DataFrame:
    """A node table, from one attribute with the ids in its index."""
    if _parquet.is_row_numbers(values.index):
        raise ValueError(
            "this Series' index may be row numbers and not ids; give a DataFrame with a column of "
            'ids, or if the index does hold them, name it with rename_axis("id")'
        )
    frame = values.to_frame()
    return frame.rename_axis("id") if frame.index.names == [None] else frame


def _named_column(values: "pd.Series[Any]") -> pd.DataFrame:
    """Only names tell a time from an item, or the zeros of a stacked matrix from edges."""
    if values.name is None or None in values.index.names:
        raise ValueError(
            "a Series needs names for its values and for its index, as in "
            'rename("time").rename_axis(["item", "id"]) or '
            'rename("weight").rename_axis(["source", "target"]); or give a DataFrame'
        )
    return values.to_frame()


def _encoded(table: str, source: object) -> _Part | None:
    """None unless the source is a DataFrame or an Arrow table."""
    index_may_hold_ids = table in ("nodes", "vectors")
    with blaming(table):
        rows = source if isinstance(source, pd.DataFrame) else table_of(source)
        if rows is None:
            return None
        content = _parquet.encode(
            rows, index_may_hold_ids=index_may_hold_ids, are_edges=table == "edges"
        )
    hint = ""
    if _parquet.has_unnamed_keys(rows) and not index_may_hold_ids:
        names = '["source", "target"]' if table == "edges" else '["item", "id"]'
        hint = (
            f"The index of {table} is not read, as it has no name; if it holds data, name it, as "
            f"with rename_axis({names}), and otherwise drop it with reset_index(drop=True)"
        )
    return _Part(table, table, content, len(content), hint)


def _vectors(source: object) -> _Part:
    if isinstance(source, str | os.PathLike):
        return _file("vectors", Path(source))
    if isinstance(source, np.ndarray):
        npy = io.BytesIO()
        np.save(npy, source, allow_pickle=False)
        return _in_memory("vectors", npy.getbuffer())
    if part := _encoded("vectors", source):
        return part
    raise TypeError(
        "vectors: give a DataFrame, an Arrow table, a NumPy matrix or a path; not a value of type "
        f"{type(source).__name__}"
    )


def _ids(source: Ids) -> _Part:
    if isinstance(source, str | os.PathLike):
        return _file("ids", Path(source))
    if isinstance(source, set | frozenset):
        raise TypeError("ids: a set has no order; give the ids in the order of the matrix's rows")
    if isinstance(source, dict):
        raise TypeError("ids: give a list, since a dict's ids could be its keys or its values")
    return _encoded("ids", source) or _in_memory(
        "ids", _parquet.encode(pd.DataFrame({"id": source}))
    )


def _in_memory(table: str, content: memoryview) -> _Part:
    return _Part(table, table, content, len(content))


def _file(table: str, path: Path) -> _Part:
    size = path.stat().st_size
    if not path.is_file():
        # A pipe cannot be read again for a retry. Of a folder, the server knows which files count.
        raise ValueError(
            f"{table}: {path} is not a plain file; for a folder of a graph's table, give the list "
            "of its parts, or let the server read it with import_graph"
        )
    return _Part(table, os.fsencode(path).decode(errors="replace"), path, size)

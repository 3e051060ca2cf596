"""Encodes a NetworkX graph as GraphML, which carries its direction, its attributes and the people
without edges, and to which a node table may add.

NetworkX's own writer refuses None, dates and lists, splits an attribute whose values differ in
type, and merges nodes such as 1 and "1" without a word.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, runtime_checkable
from xml.sax.saxutils import escape, quoteattr

from fairseed._text import is_nested, text


@runtime_checkable
class NetworkXGraph(Protocol):
    @property
    def nodes(self) -> Any: ...
    @property
    def edges(self) -> Any: ...
    def is_directed(self) -> bool: ...


def encode(graph: NetworkXGraph) -> memoryview:
    # The byte-order mark overrides an `encoding` that is meant for the graph's other tables.
    return memoryview("\n".join(_lines(graph)).encode("utf-8-sig"))


def _lines(graph: NetworkXGraph) -> Iterator[str]:
    ids = _quoted_ids(graph.nodes)
    node_keys = _keys("n", (data for _, data in graph.nodes(data=True)))
    edge_keys = _keys("e", (data for _, _, data in graph.edges(data=True)))
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for domain, keys in (("node", node_keys), ("edge", edge_keys)):
        for name, key in keys.items():
            yield f'<key id="{key}" for="{domain}" attr.name={quoteattr(str(name))}/>'
    yield f'<graph edgedefault="{"directed" if graph.is_directed() else "undirected"}">'
    for node, data in graph.nodes(data=True):
        yield f"<node id={ids[node]}>{_data(node_keys, data)}</node>"
    for source, target, data in graph.edges(data=True):
        yield f"<edge source={ids[source]} target={ids[target]}>{_data(edge_keys, data)}</edge>"
    yield "</graph></graphml>"


def _quoted_ids(nodes: Iterable[Any]) -> dict[Any, str]:
    owners: dict[str, Any] = {}
    for node in nodes:
        stored = unicodedata.normalize("NFC", text(node).strip(" \t\r\n"))
        if stored in owners:
            raise ValueError(
                f"the nodes {owners[stored]!r} and {node!r} would be one person, since ids are "
                "text; relabel one of them"
            )
        owners[stored] = node
    return {node: quoteattr(stored) for stored, node in owners.items()}


def _keys(prefix: str, rows: Iterable[Mapping[Any, Any]]) -> dict[Any, str]:
    """GraphML's key for each attribute. One that holds lists or dicts is left out."""
    nested: dict[Any, bool] = {}
    for row in rows:
        for name, value in row.items():
            nested[name] = nested.get(name, False) or is_nested(value)
    return {name: f"{prefix}{number}" for number, name in enumerate(nested) if not nested[name]}


def _data(keys: Mapping[Any, str], row: Mapping[Any, Any]) -> str:
    return "".join(
        f'<data key="{keys[name]}">{escape(text(value))}</data>'
        for name, value in row.items()
        if name in keys
    )

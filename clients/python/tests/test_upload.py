"""A graph's digest shows that it is the same graph however it arrived."""

import datetime
import decimal
import io
import uuid

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import TOWN

import fairseed

FILES = [TOWN / f"{name}.csv" for name in ("edges", "nodes", "events")]
PATH = "source,target\n1,2\n2,3\n"


def read(csv):
    return pd.read_csv(io.StringIO(csv))


def test_frames_arrow_tables_files_and_parts_give_one_graph(client, digest, tables, tmp_path):
    edges, nodes, events = tables
    expected = digest(*FILES, direction="undirected")
    assert digest(*tables, direction="undirected") == expected
    assert digest(*map(pa.table, tables), direction="undirected") == expected
    assert digest(pa.table(edges).to_reader(), nodes, events, direction="undirected") == expected
    assert digest(nx.from_pandas_edgelist(edges), nodes, events, direction="undirected") == expected
    (tmp_path / "parts").mkdir()
    parts = [tmp_path / "parts/a.csv", tmp_path / "parts/b.csv"]
    edges[:100].to_csv(parts[0], index=False)
    edges[100:].to_csv(parts[1], index=False)
    assert digest(parts, nodes, events, direction="undirected") == expected
    assert client.import_graph("trial", tmp_path / "parts").digest == digest(edges)


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Tokyo"])
def test_times_may_be_timestamps(digest, tables, zone):
    edges, nodes, events = tables
    times = pd.to_datetime(events.time).dt.tz_convert(zone)
    assert digest(edges, nodes, events.assign(time=times)) == digest(*FILES)
    assert digest(edges, nodes, events.assign(time=times.astype(object))) == digest(*FILES)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_are_seconds(digest, unit):
    expected = digest(PATH, None, "item,id,time\na,1,0\na,2,7200\nb,2,108000\nb,3,360000\n")
    times = pd.to_timedelta([0, 2, 30, 100], "h").as_unit(unit)
    events = pd.DataFrame({"item": list("aabb"), "id": [1, 2, 2, 3], "time": times})
    assert digest(PATH, None, events) == expected
    assert digest(PATH, None, events.astype(object)) == expected
    assert digest(PATH, None, pa.table(events)) == expected


def test_a_log_for_the_backtest(client, tables):
    edges, nodes, events = tables
    held = events.item > 20
    graph = client.upload_graph("trial", edges, nodes, events[~held], events[held])
    assert (graph.log.rows, graph.backtest_log.rows) == ((~held).sum(), held.sum())


def test_a_table_of_several_row_groups_and_pieces(client):
    ids = np.random.default_rng(1).choice(2**62, 140_000, replace=False)
    edges = pd.DataFrame({"source": ids[:-1], "target": ids[1:]})
    graph = client.upload_graph("trial", edges)
    assert (graph.node_count, graph.edge_count) == (140_000, 139_999)
    objects = edges.astype({"source": str}).astype(object)
    objects.loc[135_000, "source"] = ids[135_000]  # One number among the strings.
    assert client.upload_graph("trial", objects).digest == graph.digest


@pytest.mark.parametrize(
    "dtype",
    [
        "int8",
        "uint64",
        "Int64",
        "float32",
        "float64",
        "category",
        "object",
        "str",
        "int64[pyarrow]",
    ],
)
def test_ids_of_any_dtype(digest, dtype):
    assert digest(read(PATH).astype(dtype)) == digest(PATH)


@pytest.mark.parametrize(
    ("ids", "spelled"),
    [
        (["007", "7", "NA"], "007 7 NA"),
        ([1, "two", 3.0], "1 two 3"),
        ([2**70, 2**53 + 1, -1], "1180591620717411303424 9007199254740993 -1"),
        ([decimal.Decimal("1.50"), b"ann", b"\xff"], "1.5 ann ff"),
        (["<a&b>", "it's", "Jose\u0301"], "<a&b> it's Jos\u00e9"),
        ([uuid.UUID(int=1), "a", "b"], "00000000-0000-0000-0000-000000000001 a b"),
    ],
)
def test_ids_are_the_same_in_frames_graphs_and_requests(client, digest, ids, spelled):
    a, b, c = spelled.split()
    expected = digest(f"source,target\n{a},{b}\n{b},{c}\n", direction="undirected")
    frame = pd.DataFrame({"source": ids[:2], "target": ids[1:]}, dtype=object)
    assert digest(frame, direction="undirected") == expected
    assert digest(nx.path_graph(ids), direction="undirected") == expected
    seeds = client.evaluate_seeds("trial", seeds=ids).message.seeds
    assert {seed.id for seed in seeds} == {a, b, c}


def test_missing_and_rounded_ids_are_refused(digest):
    with pytest.raises(fairseed.Error, match="edges.*2.*blank"):
        digest(pd.DataFrame({"source": [1, None], "target": [2, 3]}))
    with pytest.raises(fairseed.Error, match="rounded"):
        digest(pd.DataFrame({"source": [1e17, 2], "target": [2, 3]}))
    with pytest.raises(fairseed.Error, match="rounded"):
        digest(nx.path_graph([1e17, 2, 3]))


@pytest.mark.parametrize(
    ("values", "spelled"),
    [
        ([30, np.nan, 40], "30||40"),
        (["a", None, np.nan], "a||"),
        (pd.Series(["a\0b", "c", "d"], dtype=object), "610062|c|d"),
        ([True, pd.NA, False], "true||false"),
        (pd.Categorical(["a", None, "b"]), "a||b"),
        (pd.arrays.SparseArray([1, np.nan, 2]), "1||2"),
        (pd.cut([20, 99, 50], [0, 34, 64]), '"(0, 34]"||"(34, 64]"'),
        (pd.PeriodIndex(["2025-01", None, "2025-02"], freq="M"), "2025-01||2025-02"),
        (pd.to_timedelta([1.5, None, 60], "s"), "1.5||60"),
        ([datetime.date(2025, 1, 2), None, pd.NaT], "2025-01-02||"),
    ],
)
def test_attributes_keep_their_values_and_blanks(digest, values, spelled):
    rows = "".join(f"{id},{value}\n" for id, value in enumerate(spelled.split("|"), 1))
    nodes = pd.DataFrame({"id": [1, 2, 3], "kind": values})
    assert digest(PATH, nodes) == digest(PATH, "id,kind\n" + rows)


def test_an_index_may_hold_ids(digest):
    csv = "id,age\n3,30\n1,10\n2,20\n"
    nodes, expected = read(csv), digest(PATH, csv)
    assert digest(PATH, nodes.set_index("id")) == expected
    assert digest(PATH, pd.Series({1: 10, 2: 20, 3: 30}, name="age")) == expected
    assert digest(PATH, nodes.set_index("id", drop=False)) == expected
    assert digest(PATH, nodes.set_index("id").rename_axis("customer")) == expected
    assert digest(PATH, nodes.set_index("id").rename_axis(None)) == expected
    assert digest(read(PATH).set_index(["source", "target"]), nodes) == expected


def test_a_level_of_an_unnamed_index_may_hold_ids(digest):
    nodes = pd.DataFrame({"age": [30, 10, 20]}, index=[["north", "north", "south"], [3, 1, 2]])
    assert digest(PATH, nodes) == digest(PATH, "id,age\n1,10\n2,20\n3,30\n")
    with pytest.raises(fairseed.Error, match="id_column"):
        digest(PATH, nodes.assign(rank=[1, 2, 3])[["rank", "age"]])


def test_a_range_of_ids_is_an_index_like_any_other(digest):
    nodes = pd.DataFrame({"age": [10, 20, 30]}, index=range(1, 4))
    assert digest(PATH, nodes) == digest(PATH, "id,age\n1,10\n2,20\n3,30\n")
    # Either the index or the ranks could be the ids.
    with pytest.raises(fairseed.Error, match="id_column"):
        digest(PATH, nodes.assign(rank=[3, 1, 2])[["rank", "age"]])


@pytest.mark.parametrize("rows", [slice(1, None), [3, 1, 2]])
def test_a_column_of_ids_comes_before_row_numbers(digest, rows):
    nodes = read("id,age\n9,90\n3,30\n1,10\n2,20\n").iloc[rows]
    assert digest(PATH, nodes) == digest(PATH, "id,age\n1,10\n2,20\n3,30\n")


def test_a_series_row_numbers_are_not_taken_for_ids(digest):
    ages = read("id,age\n3,30\n1,10\n2,20\n").age
    with pytest.raises(ValueError, match="row numbers"):
        digest(PATH, ages)
    assert digest(PATH, ages.rename_axis("id")) == digest(PATH, "id,age\n0,30\n1,10\n2,20\n")


def test_a_leftover_index_and_lists_are_no_columns(digest):
    csv = "id,age\n1,10\n2,20\n3,30\n"
    edges, nodes = read(PATH).set_axis([7, 5]), read(csv).set_axis([9, 4, 6])
    assert digest(edges, nodes.assign(tags=[["a"], {"b": 1}, None])) == digest(PATH, csv)


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table])
def test_ends_in_an_unnamed_index_are_not_taken_from_the_values(digest, convert):
    values = pd.DataFrame({"calls": [5, 6], "texts": [7, 8]}, index=[[1, 2], [2, 3]])
    with pytest.raises(fairseed.Error, match=r'rename_axis\(\["source", "target"\]\)'):
        digest(convert(values))
    named = convert(values.rename_axis(["source", "target"]))
    assert digest(named) == digest("source,target,calls,texts\n1,2,5,7\n2,3,6,8\n")


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_tuples([(1, 2), (2, 3)], names=["caller", None]),
        pd.Index([(1, 2), (2, 3)], tupleize_cols=False),
        pd.Index(["ann", "bo"]),
    ],
    ids=["half-named", "tuples", "text"],
)
def test_an_unnamed_index_matters_only_if_no_columns_are_named_as_ends(digest, index):
    with pytest.raises(fairseed.Error, match="index of edges is not read"):
        digest(pd.DataFrame({"calls": [5, 6], "texts": [7, 8]}, index))
    unnamed = index.set_names([None] * index.nlevels)
    assert digest(read(PATH).set_axis(unnamed)) == digest(PATH)


def test_a_series_is_a_table_of_its_index_and_its_values(digest):
    log, edges = "item,id,time\na,1,0\na,2,7\n", "source,target,weight\n1,2,3\n2,3,4\n"
    times = read(log).set_index(["item", "id"]).time
    weights = read(edges).set_index(["source", "target"]).weight
    assert digest(weights, None, times) == digest(edges, None, log)
    for unnamed in (times.rename(None), times.rename_axis([None, None]), read(log).time):
        with pytest.raises(ValueError, match="events: a Series needs names"):
            digest(edges, None, unnamed)
    with pytest.raises(ValueError, match="edges: a Series needs names"):
        digest(pd.DataFrame([[0, 1], [0, 0]]).stack())


def test_dicts_give_a_column_for_each_key_unless_they_are_maps(digest):
    homes = [{"city": "a", "at": {"floor": 2**60 + 1}, "tags": [1]}, None, {"city": "b"}]
    likes = [dict.fromkeys(range(start, start + 50), 1) for start in (0, 50, 100)]
    nodes = pd.DataFrame({"id": [1, 2, 3], "home": homes, "likes": likes})
    expected = f"id,home.city,home.at.floor\n1,a,{2**60 + 1}\n2,,\n3,b,\n"
    assert digest(PATH, nodes) == digest(PATH, expected)


def test_a_networkx_graph_keeps_attributes_and_isolated_people(digest, tmp_path):
    graph = nx.karate_club_graph()
    graph.add_node("loner", club="none")
    nx.write_graphml(graph, tmp_path / "karate.graphml")
    assert digest(graph) == digest(tmp_path / "karate.graphml")

    graph = nx.Graph([(1, 2, {"probability": 0.25, "weight": 1}), (2, 3, {"probability": 1})])
    graph.add_nodes_from([(1, {"age": 30, "tags": [1]}), (2, {"age": None}), (4, {"age": 40.0})])
    teams = pd.DataFrame({"id": [1, 2, 3], "team": ["a", "b", "a"]})
    edges = "source,target,probability,weight\n1,2,0.25,1\n2,3,1,\n"
    nodes = "id,age,team\n1,30,a\n2,,b\n3,,a\n4,40,\n"
    assert digest(graph, teams) == digest(edges, nodes, direction="undirected")


def test_a_networkx_graphs_direction(digest):
    graph = nx.DiGraph([(1, 2), (2, 3)])
    assert digest(graph) == digest(PATH, direction="influences")
    assert digest(graph, direction="follows") == digest(PATH, direction="follows") != digest(graph)
    with pytest.raises(ValueError, match="undirected"):
        digest(graph.to_undirected(), direction="influences")


def test_parallel_edges_are_repeated_rows(digest):
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from([(1, 2, 2), (2, 1, 2), (2, 3, 1)])
    assert digest(graph) == digest("source,target,weight\n1,2,4\n2,3,1\n", direction="undirected")


def test_networkx_nodes_may_be_tuples_but_must_differ_as_text(client):
    grid = client.upload_graph("trial", nx.grid_2d_graph(2, 2))
    assert list(client.evaluate_seeds(grid, seeds=[(0, 1)]).seeds.id) == [(0, 1)]
    assert list(client.evaluate_seeds(grid, seeds=[tuple(np.arange(2))]).seeds.id) == [(0, 1)]
    with pytest.raises(ValueError, match="1 and '1' would be one person"):
        client.upload_graph("trial", nx.path_graph([1, 2, "1"]))


def test_a_table_that_looks_directed_needs_its_direction(digest):
    with pytest.raises(fairseed.Error, match="direction"):
        digest(pd.DataFrame({"follower": [1, 2], "followee": [2, 3]}))


def test_what_is_no_table_is_refused_and_changes_nothing(client, tmp_path):
    before = client.upload_graph("trial", read(PATH))
    (tmp_path / "empty.csv").touch()
    for edges, error, message in [
        (tmp_path / "absent.csv", FileNotFoundError, "absent.csv"),
        (tmp_path, ValueError, "import_graph"),
        (tmp_path / "empty.csv", fairseed.Error, "empty.csv"),
        ([(1, 2)], TypeError, "give a DataFrame"),
        ([], ValueError, "empty"),
        (read(PATH)[:0].astype(object), fairseed.Error, "lists no edges"),
    ]:
        with pytest.raises(error, match=message):
            client.upload_graph("trial", edges)
    with pytest.raises(fairseed.Error, match="INVALID_ARGUMENT"):
        client.upload_graph("trial", FILES[0], intended_call={"find_fair_seeds": {"k": 301}})
    assert client.get_graph("trial") == before


def test_a_file_that_goes_missing_midway_stores_nothing(client, tmp_path):
    class Remover:
        """A table that is encoded after the file before it was found, and before that is sent."""

        def __arrow_c_stream__(self, requested_schema=None):
            nodes.unlink()
            return pa.table(pd.read_csv(FILES[2])).__arrow_c_stream__(requested_schema)

    nodes = tmp_path / "nodes.csv"
    nodes.write_bytes(FILES[1].read_bytes())
    with pytest.raises(FileNotFoundError):
        client.upload_graph("midway", FILES[0], nodes, Remover())
    with pytest.raises(fairseed.Error, match="NOT_FOUND"):
        client.get_graph("midway")


def test_a_log_with_referrers_needs_no_edges(client):
    events = pd.DataFrame(
        {
            "item": "x",
            "id": [1, 2, 3],
            "time": pd.date_range("2025-03-01", periods=3),
            "via": [None, 1, 2],
            "shelf": "toys",
        }
    )
    graph = client.upload_graph(
        "invites", events=events, referrer_column="via", category_column="shelf"
    )
    assert (graph.edge_count, graph.log.referrals, graph.log.categories) == (2, 2, ["toys"])


def test_times_of_edges_may_be_timestamps_with_blanks(client):
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    edges["met"] = pd.to_datetime(["2024-01-01", None])
    edges["parted"] = pd.to_datetime([None, "2025-01-01"])
    graph = client.upload_graph("parted", edges, edge_time_column="met", edge_end_column="parted")
    assert (graph.node_count, graph.edge_count, graph.import_summary.ended_edges) == (3, 1, 1)


def test_an_append_adds_its_rows_once(client, tables):
    edges, nodes, events = tables
    whole = client.upload_graph("at-once", edges, nodes, events)
    client.upload_graph("by-days", edges, nodes, events[:-100])
    appended = client.append_graph("by-days", events=events[-200:])
    assert (appended.version, appended.log.event_count) == (2, whole.log.event_count)
    assert client.append_graph("by-days", events=events[-50:]).digest == appended.digest
    for name in ("at-once", "by-days"):
        client.delete_graph(name)

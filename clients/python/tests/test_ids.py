"""Ids come back in the type in which they were uploaded."""

import decimal
import uuid

import duckdb
import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fairseed

EDGES = pd.DataFrame({"source": [1, 2, 3], "target": [2, 3, 4]})


def everyone(client, graph):
    return client.find_fair_seeds(graph, k=graph.node_count, method="degree").seeds


@pytest.mark.parametrize(
    ("ids", "dtype"),
    [
        (pd.Series([1, -2, 2**53 + 1]), "int64"),
        (pd.Series([1, 2, 3], dtype="int16"), "int16"),
        (pd.Series([1, 2, 2**63 + 1], dtype="uint64"), "uint64"),
        (pd.Series([1, 2, 3], dtype="Int32"), "int32"),
        (pd.Series([1, 2, 3], dtype="int64[pyarrow]"), "int64"),
        (pd.Series([1, 2, 3], dtype="category"), "int64"),
        (pd.Series([1.0, 2.0, 3.5]), "float64"),
        (pd.Series([1, 2, 2**70]), "object"),
        (pd.Series(["007", "guest", 7]), "object"),
        (pd.Series(map(decimal.Decimal, ["1", "20", "10" * 15])), "object"),
        (pd.Series([uuid.UUID(int=number) for number in range(3)]), "object"),
        (pd.Series(["1", "2", "3"]), pd.Series(["1"]).dtype),
    ],
    ids=lambda value: repr(value[2]) if isinstance(value, pd.Series) else str(value),
)
def test_seeds_merge_with_the_node_table(client, ids, dtype):
    nodes = pd.DataFrame({"name": ["a", "b", "c"], "user_id": ids})
    edges = pd.DataFrame({"source": ids.array[:2], "target": ids.array[1:]})
    seeds = everyone(client, client.upload_graph("typed", edges, nodes))
    assert seeds.id.dtype == dtype
    assert sorted(seeds.merge(nodes, left_on="id", right_on="user_id").name) == ["a", "b", "c"]


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt32, pl.String])
def test_seeds_join_a_polars_table(client, dtype):
    edges = pl.from_pandas(EDGES).cast(dtype)
    nodes = pl.DataFrame({"id": pl.Series([1, 2, 3, 4]).cast(dtype), "team": list("aabb")})
    graph = client.upload_graph("typed", edges, nodes)
    plan = client.find_fair_seeds(
        graph, k=2, group_attributes="team", exclude=nodes.filter(pl.col("team") == "a")
    )
    seeds = pl.from_pandas(plan.seeds)
    assert seeds.schema["id"] == dtype
    assert seeds.join(nodes, on="id")["team"].to_list() == ["b", "b"]
    assert pl.from_pandas(plan.summary, include_index=True)["name"].to_list() == ["plan", "greedy"]


@pytest.mark.parametrize(
    ("tables", "options", "id_type"),
    [
        ({"edges": EDGES.assign(weight=0.5)[["weight", "source", "target"]]}, {}, "int64"),
        ({"edges": EDGES.set_axis(["a", "b"], axis=1)}, {}, "int64"),
        ({"edges": EDGES.set_index(["source", "target"]).assign(weight=0.5)}, {}, "int64"),
        ({"edges": pa.table(EDGES).to_reader()}, {}, "int64"),
        ({"edges": duckdb.sql("select 1::int as src, 2::int as dst")}, {}, "int32"),
        ({"edges": nx.path_graph(3)}, {}, "int"),
        ({"edges": EDGES, "nodes": pd.DataFrame({"id": list("1234")})}, {}, ""),
        ({"edges": EDGES, "nodes": pd.DataFrame({"age": list("abcd")}, [4, 3, 2, 1])}, {}, "int64"),
        (
            {"edges": EDGES.astype(str), "nodes": pd.DataFrame({"id": ["x"], "key": [1]})},
            {"id_column": "Key"},
            "int64",
        ),
        (
            {"edges": EDGES.assign(a=list("xyz"), b=list("yzx"))},
            {"source_column": "a", "target_column": "b"},
            "",
        ),
        (
            {"events": pd.DataFrame({"item": "x", "user": [1, 2], "time": [1, 2], "via": [0, 1]})},
            {"referrer_column": "via"},
            "int64",
        ),
        ({"edges": EDGES}, {"id_type": str}, "str"),
    ],
)
def test_the_type_is_that_of_the_column_of_people(client, tables, options, id_type):
    graph = client.upload_graph("typed", **tables, **options)
    assert graph.import_options.id_type == id_type
    assert isinstance(everyone(client, graph).id[0], str) == (id_type in ("", "str"))


def test_a_parquet_file_has_a_type_and_a_text_file_takes_one(client, tmp_path):
    parquet, csv = tmp_path / "edges.parquet", tmp_path / "edges.csv"
    EDGES.to_parquet(parquet)
    EDGES.to_csv(csv, index=False)
    assert set(everyone(client, client.upload_graph("typed", [parquet])).id) == {1, 2, 3, 4}
    assert set(everyone(client, client.upload_graph("typed", csv)).id) == set("1234")
    assert set(everyone(client, client.import_graph("typed", csv, id_type=int)).id) == {1, 2, 3, 4}
    with pytest.raises(ValueError, match="id_type: 'integer' is not one of str, int"):
        client.upload_graph("typed", csv, id_type="integer")


def test_every_table_has_the_type_in_any_session(serve, tables):
    edges, nodes, events = tables
    number = {person: place for place, person in enumerate(nodes.id)}.get
    address = serve().address
    with fairseed.Client(address) as first:
        first.upload_graph(
            "town", edges.map(number), events=events.assign(id=events.id.map(number))
        )
    with fairseed.Client(address) as client:
        options = {"k": 2, "previous": [0, 1], "people_reach": True, "effort": "quick"}
        plan = client.watch_job(client.submit_job(find_fair_seeds={"graph": "town", **options}))
        spectral = {"preset": "spectral", "dimensions": 2}
        trained = client.train_embedding("town", embedding=spectral)
        scored = client.evaluate_embedding("town", embedding=spectral, training_edges=True)
        columns = [
            plan.seeds.id,
            plan.people_reach.id,
            plan.frame("comparisons.seeds").id,
            fairseed.frame(plan.message, "seeds").id,
            client.compare_methods("town", k=1, contenders="degree").seeds.id,
            client.learn_influence("town").probabilities.target,
            trained.vectors.id,
            scored.training_edges.source,
            client.predict_links(trained.embedding, ids=plan).target,
        ]
    assert [column.dtype for column in columns] == ["int64"] * len(columns)
    assert set(plan.frame("changes").came[0]) == set(plan.seeds.id) - {0, 1} != set()

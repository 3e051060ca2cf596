import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from google.protobuf.json_format import ParseDict
from support import TOWN, run, words

import fairseed


def test_a_plan_is_the_one_that_the_cli_gives(client, town):
    plan = client.find_fair_seeds(
        town, k=4, group_attributes="age", audience={"audit_attributes": "language"}
    )
    files = [f"--edges={TOWN / 'edges.csv'}", f"--nodes={TOWN / 'nodes.csv'}"]
    flags = ["--direction=undirected", "-k4", "--group=age", "--audit=language", "--json"]
    cli = ParseDict(json.loads(run("fairseed", "find", *files, *flags)), type(plan.message)())
    assert list(plan.seeds.id) == [seed.id for seed in cli.seeds]
    assert plan.seeds.cost.isna().all()
    groups = [*cli.reach.groups, *cli.reach.other_groups]
    columns = ["value", "size", "fraction", "interval_low"]
    assert plan.groups[columns].values.tolist() == [
        [group.value, group.size, group.fraction, group.interval.low] for group in groups
    ]
    assert list(plan.groups.judged) == [True, True, True, False, False]
    greedy = plan.comparisons.set_index("method").loc["greedy"]
    assert greedy.reach_total_fraction == cli.comparisons[0].reach.total.fraction
    assert list(plan.frame("comparisons.seeds").comparisons_method) == ["greedy"] * 4
    assert "fraction" in plan.frame("frontier.reach.groups").columns
    with pytest.raises(KeyError, match="cost"):
        plan.frame("cost")

    again = client.evaluate_seeds(town, seeds=plan.seeds, group_attributes="age")
    assert set(again.seeds.id) == set(plan.seeds.id)
    assert np.allclose(again.groups.fraction, plan.groups.fraction[:3], atol=0.02)


def test_a_comparison_has_a_row_for_each_contender_and_k(client, town):
    result = client.compare_methods(
        town,
        k=[3, 1],
        contenders=["degree", {"method": "optimize", "objective": "reach"}],
        campaign={"group_attributes": "language"},
    )
    rows = result.curves[["method", "k"]].values.tolist()
    assert rows == [["degree", 1], ["degree", 3], ["optimize", 1], ["optimize", 3]]
    assert result.curves.objective[3] == "reach"
    last = result.message.curves[1].points[1]
    summary = result.summary
    assert summary[["method", "k"]].values.tolist() == rows
    assert (summary.total[3], summary.gap[3]) == (
        last.reach.total.fraction,
        last.reach.gap.fraction,
    )
    assert f"{summary.total[3]:.1%}" in str(result).splitlines()[-1]
    assert result.curves.reach_total_fraction[3] == last.reach.total.fraction
    chosen = "method == 'optimize' and k == 3"
    assert list(result.seeds.query(chosen).id) == [seed.id for seed in last.seeds]
    assert list(result.groups.query(chosen).fraction) == [g.fraction for g in last.reach.groups]


def test_repeats_give_a_row_for_each_run_and_their_spread(client, town):
    options = {"k": [2, 4], "contenders": "random", "campaign": {"group_attributes": "language"}}
    result = client.compare_methods(town, repeats=3, **options)
    runs = result.runs
    assert runs[["k", "run"]].values.tolist() == [[k, run] for k in (2, 4) for run in range(3)]
    assert runs.query("run == 0").drop(columns="run").reset_index(drop=True).equals(result.curves)
    totals = runs.groupby("k").reach_total_fraction
    spreads = result.spreads.set_index("k")
    assert list(spreads.method) == ["random"] * 2
    assert (spreads.total_deviation > 0).all()
    assert np.allclose(spreads.total_mean, totals.mean())
    assert np.allclose(spreads.total_deviation, totals.std())
    once = client.compare_methods(town, **options)
    assert list(once.runs.run) == [0, 0]
    with pytest.raises(ValueError, match="repeats=2"):
        _ = once.spreads


def test_inferred_groups_come_with_their_quality(client, tables):
    edges, nodes, _ = tables
    graph = client.upload_graph(
        "blanks", edges, nodes.assign(age=nodes.age.mask(nodes.index % 3 == 0))
    )
    options = {"group_attributes": ["age", "language"], "audience": {"infer_groups": True}}
    plan = client.find_fair_seeds(graph, k=3, **options)
    [age] = plan.inferred_groups.itertuples()
    assert (age.attribute, age.labelled, age.inferred) == ("age", 200, 100)
    assert age.accuracy > age.baseline_accuracy
    values = plan.inferred_values.set_index(["attribute", "value"])
    assert list(values.columns) == ["labelled", "auc", "precision", "recall"]
    assert dict(values.labelled["age"]) == dict(nodes.age[nodes.index % 3 > 0].value_counts())
    evaluated = client.evaluate_seeds(graph, seeds=plan.seeds, **options)
    compared = client.compare_methods(graph, k=1, contenders="degree", campaign=options)
    assert evaluated.inferred_groups.equals(plan.inferred_groups)
    assert compared.inferred_values.equals(plan.inferred_values)
    plain = client.evaluate_seeds(graph, seeds=plan.seeds, group_attributes="age")
    assert plain.inferred_groups.empty and plain.inferred_values.empty


def test_learning_gives_groups_sways_and_probabilities(client, tables):
    graph = client.upload_graph("logged", *tables, direction="undirected")
    learned = client.learn_influence(graph, group_attributes="language")
    assert list(learned.groups["size"]) == [220, 80]
    assert learned.finding == "influence"
    assert learned.interval.low < learned.influenced_share < learned.interval.high
    assert f"brought about {learned.influenced_share:.1%}" in words(learned)
    sways = learned.sways.set_index(["source", "target"])
    english_on_spanish = next(sway for sway in learned.message.groups[0].sways if sway.group == 1)
    assert sways.probability["english", "spanish"] == english_on_spanish.probability
    assert len(learned.probabilities) == 2 * graph.edge_count == sways.arcs.sum()
    exported = pd.read_csv(io.BytesIO(client.export_probabilities(learned.message.probabilities)))
    assert exported.equals(learned.probabilities)


def test_embeddings(client, town):
    options = {"preset": "autoencoder", "epochs": 2, "dimensions": 4}
    trained = client.train_embedding(town, embedding=options)
    embedding = trained.message.embedding
    matrix = np.load(io.BytesIO(client.export_embedding(embedding, format="npy")))
    assert matrix.shape == (300, 4)
    assert np.array_equal(trained.vectors.drop(columns="id"), matrix)
    assert list(client.predict_links(embedding, ids="ada.ash", count=2).source) == ["ada.ash"] * 2
    scored = client.evaluate_embedding(
        town, embedding={"stored": embedding}, group_attributes="language", tasks="leakage"
    )
    assert list(scored.scores["leakage"].attribute) == ["language"]
    assert client.download_artifact(scored.message.report).decode() == scored.report


def test_several_embeddings_are_scored_over_several_runs(client, town):
    result = client.evaluate_embedding(
        town,
        embedding={"preset": "spectral", "dimensions": 4},
        compare_with={"preset": "hope", "dimensions": 6},
        group_attributes="language",
        tasks=["links", "leakage"],
        repeats=2,
    )
    embeddings = result.embeddings[["name", "embedding_dimensions"]]
    assert embeddings.values.tolist() == [["spectral", 4], ["hope", 6]]
    assert set(result.scores) == set(result.deviations) == set(result.runs) == {"links", "leakage"}
    links = result.runs["links"]
    assert list(links.name) == ["spectral", "spectral", "hope", "hope"]
    assert list(links.run) == [0, 1, 0, 1]
    score = "embedding_mean_average_precision"
    by_name = links.groupby("name", sort=False)[score]
    assert np.allclose(result.scores["links"][score], by_name.mean())
    assert np.allclose(result.deviations["links"][score], by_name.std())
    with pytest.raises(ValueError, match="training_edges=True"):
        _ = result.training_edges


def test_training_edges_are_the_graphs_without_the_hidden_ones(client, town, tables):
    result = client.evaluate_embedding(
        town, embedding={"preset": "spectral"}, tasks="links", training_edges=True
    )
    visible = set(map(frozenset, result.training_edges.values))
    assert visible < set(map(frozenset, tables[0].values))
    assert len(visible) == town.edge_count - result.scores["links"].hidden_edges[0]
    assert result.deviations == {}


def test_exported_ids_are_the_uploaded_ones(client):
    ids = ["007", "NA", "@ann", "'=x", "'tis", "-5", "'-5", "+1", 'a,"b"', "id"]
    graph = client.upload_graph("odd", pd.DataFrame({"source": ids[:-1], "target": ids[1:]}))
    result = client.evaluate_seeds(graph, seeds="@ann", people_reach=True)
    reach = result.people_reach.set_index("id").reach
    assert sorted(reach.index) == sorted(ids)
    assert reach["@ann"] == 1


def test_errors_have_a_code_and_a_reason(client, town):
    with pytest.raises(fairseed.Error, match="NOT_FOUND: .*nowhere") as caught:
        client.find_fair_seeds("nowhere", k=1)
    assert caught.value.code == caught.value.reason == "NOT_FOUND"
    client.evaluate_seeds(town, seeds="ada.ash", request_id="taken")
    with pytest.raises(fairseed.Error) as caught:
        client.evaluate_seeds(town, seeds="ada.oak", request_id="taken")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.reason) == ("ALREADY_EXISTS", "REQUEST_ID_REUSED")


def test_graphs_are_listed_erased_and_deleted(client, town):
    graph = client.upload_graph("brief", pd.DataFrame({"source": [1, 2], "target": [2, 3]}))
    names = [graph.name for graph in client.list_graphs(page_size=1)]
    assert {"graphs/brief", "graphs/town"} <= set(names)
    assert names == sorted(set(names))
    erased = client.erase_people(graph, ids=pd.Series([3, 9]))
    assert (erased.erased, erased.not_found, client.get_graph(graph).node_count) == (1, 1, 2)
    client.find_fair_seeds("brief", k=1)
    with pytest.raises(fairseed.Error, match="GRAPH_HAS_JOBS"):
        client.delete_graph(graph)
    client.delete_graph(graph, force=True)
    assert graph.name not in [graph.name for graph in client.list_graphs()]

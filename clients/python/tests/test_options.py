"""A reply repeats its request, which shows what the server received."""

import datetime
import itertools
import re
from pathlib import Path

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import ROOT

import fairseed
from fairseed._options import build
from fairseed.v1 import campaign_pb2, fairseed_service_pb2, objective_pb2, review_pb2


def test_every_call_has_a_method():
    """conftest.py generates the descriptor from proto/ in each run, so a new call fails this."""
    calls = fairseed_service_pb2.DESCRIPTOR.services_by_name["FairSeedService"].methods
    names = {re.sub("(?<=.)([A-Z])", r"_\1", call.name).lower() for call in calls}
    assert names == {name for name in dir(fairseed.Client) if name[0] != "_"} - {"close"}


def test_options_arrive_as_the_contracts_fields(client, town):
    plan = client.find_fair_seeds(
        town,
        k=np.int64(3),
        group_attributes="age",
        objective="parity",
        targets=objective_pb2.Targets(max_gap=0.5),
        compare_with=["METHOD_DEGREE", campaign_pb2.METHOD_RANDOM],
        effort="Quick",
        diffusion={"model": "independent_cascade", "max_hops": 0, "probability": None},
        constraints={"exclude": {"ada.oak", "ada.ash"}, "declined": pa.array(["cem.fir"])},
        audience={"filters": {"attribute": "language", "values": pd.Series(["english"])}},
        time_limit=datetime.timedelta(minutes=2),
        random_seed=0,
    )
    assert plan.message.request == campaign_pb2.FindFairSeedsRequest(
        graph=f"graphs/town@{town.version}",
        k=3,
        group_attributes=["age"],
        method="METHOD_OPTIMIZE",
        objective="OBJECTIVE_PARITY",
        targets={"max_gap": 0.5},
        compare_with=["METHOD_DEGREE", "METHOD_RANDOM"],
        effort="EFFORT_QUICK",
        diffusion={"model": "DIFFUSION_MODEL_INDEPENDENT_CASCADE", "max_hops": 0},
        constraints={"exclude": ["ada.ash", "ada.oak"], "declined": ["cem.fir"]},
        audience={"filters": [{"attribute": "language", "values": ["english"]}]},
        time_limit={"seconds": 120},
        random_seed=0,
    )


@pytest.mark.parametrize(
    "people",
    [
        nx.Graph([(0, 33)]).nodes,
        nx.Graph([(5, 0), (5, 33)])[5],
        pa.table({"id": [0, 33]}),
        pd.DataFrame({"id": [0, 33]}).set_index("id"),
        pl.DataFrame({"id": ["0", "33"]}, {"id": pl.Categorical}),
        pl.Series([0, 33]),
        duckdb.sql("select unnest([0, 33]) as id"),
        pd.DataFrame({"age": [5, 6], "User ID": [0, 33]}),
        pd.DataFrame({"age": [5, 6]}, pd.Index([0, 33], name="customer")),
        pd.DataFrame({"id": [0, 33], "user_id": ["0", "33"], "member": True}),
    ],
    ids="nodes neighbors arrow index polars polars-series duckdb named named-index merged".split(),
)
def test_views_and_tables_are_lists_of_people(client, people, request):
    club = client.upload_graph(f"lists-{request.node.callspec.id}", nx.karate_club_graph())
    plan = client.find_fair_seeds(club, k=2, method="degree", constraints={"exclude": people})
    assert set(plan.seeds.id) == {32, 2}
    assert list(client.evaluate_seeds(club, seeds=people).seeds.id) == [0, 33]
    assert client.erase_people(club, ids=people).erased == 2


def test_a_list_knows_each_name_that_an_upload_does():
    """The names are read from the server's source, so one that is added there fails this."""
    nodes, events = ((ROOT / f"lib/io/{kind}_columns.cc").read_text() for kind in ("node", "event"))
    names = re.findall(r'"(\w+)"', re.search(r"kIdNames =.*?;", nodes, re.DOTALL)[0])
    fit = re.search(r"Fit FitOfPerson.*?\n}", events, re.DOTALL)[0]
    names += re.findall(r'key == "(\w+)"', fit)
    stems = " ".join(re.findall(r'IsListed\("(.*?)"', fit)).split()
    names += [stem + end for stem in stems for end in ("", "_id")]
    assert {"vertex", "uid", "customer_id", "subscriber"} <= set(names)
    for name in names:
        table = pd.DataFrame({"age": [30], name.upper(): [7]})
        request = build(campaign_pb2.FindFairSeedsRequest, {"exclude": table})
        assert request.constraints.exclude == ["7"], name


def test_an_outcome_knows_each_name_for_a_time_and_a_referrer_that_a_log_does():
    source = (ROOT / "lib/io/event_columns.cc").read_text()
    referrers = re.findall(r'"(\w+)"', re.search(r"kReferrerNames =.*?;", source, re.DOTALL)[0])
    fit = re.search(r"Fit FitOfTime.*?kFirm", source, re.DOTALL)[0]
    stems = " ".join(re.findall(r'"(.*?)"', fit.partition("IsListed")[2])).split()
    times = re.findall(r'key == "(\w+)"', fit) + [f"{stem}_at" for stem in stems]
    assert {"invitedby", "when", "createdat", "installed_at"} <= {*referrers, *times}
    for time, referrer in itertools.product([*times, "ts", "Order Date"], referrers):
        table = pd.DataFrame({"user": [7], time: "1970-01-02", referrer: 8})
        [row] = build(review_pb2.ReviewCampaignRequest, {"outcome": table}).outcome
        assert (row.id, row.time.seconds, row.referrer) == ("7", 86_400, "8")


def test_plain_keywords_are_the_fields_of_inner_messages(client, tables):
    edges, nodes, _ = tables
    graph = client.upload_graph("priced", edges, nodes.assign(fee=2))
    inner = {
        "constraints": {"budget": 7, "cost_attribute": "fee", "exclude": nodes[:3]},
        "audience": {"filters": [{"attribute": "language", "values": ["english"]}]},
        "targets": {"max_gap": 0.5},
        "diffusion": {"max_hops": 0},
    }
    nested = client.find_fair_seeds(graph, group_attributes="age", **inner)
    plain = {
        "group_attributes": "age",
        "budget": 7,
        "constraints": objective_pb2.Constraints(cost_attribute="fee"),
        "exclude": nodes[:3],
        "filters": {"language": "english"},
        "max_gap": 0.5,
        "max_hops": 0,
        "quota": None,
    }
    assert client.find_fair_seeds(graph, **plain).message == nested.message
    assert (len(nested.seeds), nested.cost) == (3, 6)
    job = client.submit_job(find_fair_seeds={"graph": graph, **plain})
    assert client.watch_job(job).message == nested.message
    compared = client.compare_methods(graph, k=2, contenders={"objective": "parity"}, **plain)
    assert compared.message.request.campaign.constraints == nested.message.request.constraints
    again = client.find_fair_seeds(**fairseed.to_dict(nested.message.request))
    assert again.message == nested.message


def test_a_plan_is_a_list_of_its_seeds(client, town):
    plan = client.find_fair_seeds(town, k=2)
    ids = list(plan.seeds.id)
    request = client.find_fair_seeds(town, k=2, previous=plan, compare_seeds=plan).message.request
    assert request.previous.seeds == request.compare_seeds == ids
    table = pd.DataFrame({"user": ids, "engaged": [True, None], "note": "called"})
    seeds = client.evaluate_seeds(town, seeds=table).seeds
    assert dict(zip(seeds.id, seeds.engaged, strict=True)) == {ids[0]: True, ids[1]: False}


def test_a_filters_values_may_be_booleans(client):
    nodes = pd.DataFrame({"id": range(34), "member": np.arange(34) < 20})
    club = client.upload_graph(
        "members", nx.karate_club_graph(), nodes, keep={"attribute": "member", "values": True}
    )
    assert club.node_count == 20


def test_an_inline_graph_may_be_frames(client):
    graph = {
        "direction": "influences",
        "edges": pd.DataFrame({"source": [1, 3], "target": [2, 4], "probability": [1, 0.0]}),
        "nodes": [{"id": id, "attributes": {"team": id % 2, "city": None}} for id in range(1, 5)],
    }
    plan = client.find_fair_seeds(inline_graph=graph, k=1, time_limit=90.5)
    assert list(plan.seeds.id) == [1]
    assert plan.message.request.time_limit.ToMilliseconds() == 90_500


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"groups": "age"}, TypeError, "no option groups; did you mean group_attributes"),
        ({"cost_column": "fee"}, TypeError, "did you mean cost_attribute"),
        ({"budjet": 1}, TypeError, "did you mean budget"),
        ({"cascades": 9}, TypeError, 'give it as simulation={"cascades": ...}'),
        ({"constraints": {"max_gap": 0}}, TypeError, "constraints.max_gap; give it as max_gap="),
        ({"direction": "follows"}, TypeError, "it is an option of upload_graph"),
        ({"seeds": ["a"]}, TypeError, "it is an option of evaluate_seeds"),
        ({"budget": 0, "constraints": {"budget": 0}}, TypeError, "budget is given twice"),
        ({"probability": 0, "diffusion": {"viral_coefficient": 1}}, TypeError, "not both"),
        ({"budget": "3k"}, TypeError, "^budget: "),
        ({"exclude": pd.DataFrame({"id": [1], "user_id": [7]})}, TypeError, "could be in any"),
        ({"timeout": "soon"}, TypeError, "timeout: give seconds"),
        ({"within": "7"}, TypeError, "within: give seconds, a timedelta, or text"),
        ({"within": "3 months"}, TypeError, "within: give seconds"),
        ({"within": float("inf")}, ValueError, "^within: "),
        ({"reached": pd.Series(pd.Timestamp("2026"), ["ada.ash"])}, TypeError, "not times"),
        ({"budgets": [1]}, TypeError, "it is an option of compare_methods"),
        ({"timeout": 0}, ValueError, "timeout: give a time above 0"),
        ({"targets": {"maxgap": 0}}, TypeError, "targets.maxgap; did you mean max_gap"),
        ({"method": "best"}, ValueError, "method: 'best' is not one of optimize, fair-embedding"),
        ({"k": "many"}, TypeError, "^k: "),
        ({"k": 2.5}, TypeError, "^k: "),
        ({"k": 2**40}, ValueError, "^k: "),
        ({"report": True}, TypeError, "report: give a dict"),
        ({"diffusion": {"probability": 0, "viral_coefficient": 1}}, TypeError, "not both"),
        ({"graph": "other"}, TypeError, "graph"),
        ({"constraints": {"exclude": [1e17]}}, ValueError, "constraints.exclude: .*exact"),
        ({"compare_seeds": pd.Series([2e7], dtype="float32")}, ValueError, "exact"),
        ({"compare_seeds": [["a", "b"]]}, TypeError, "compare_seeds: give text"),
        ({"compare_seeds": pd.DataFrame({"who": ["a"]})}, TypeError, "name for people"),
        ({"constraints": {"exclude": pa.table({"who": ["a"]})}}, TypeError, "name for people"),
        ({"constraints": {"exclude": pl.LazyFrame({"id": [1]})}}, TypeError, "not .* LazyFrame"),
        ({"constraints": {"exclude": Path("opt-outs.csv")}}, TypeError, "not a path"),
        ({"constraints": {"exclude": pd.Series([True, False])}}, TypeError, "not a mask"),
        ({"constraints": {"exclude": [("ada.ash",)]}}, TypeError, "not rows"),
        ({"constraints": {"exclude": [range(3)]}}, TypeError, "exclude: give text"),
    ],
)
def test_a_bad_option_is_named(client, town, options, error, message):
    with pytest.raises(error, match=message):
        client.find_fair_seeds(town, **options)

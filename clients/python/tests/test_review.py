import datetime

import networkx as nx
import pandas as pd
import polars as pl
import pytest
from support import words

import fairseed

START = pd.Timestamp("2026-01-05 09:00")
LATER = "2026-06-01"


@pytest.fixture(scope="module")
def plan(client, logged):
    return client.find_fair_seeds(
        logged,
        k=6,
        group_attributes="language",
        audit_attributes="age",
        within="7d",
        acceptance=0.9,
        effort="quick",
    )


@pytest.fixture(scope="module")
def outcome(plan, tables):
    """The seeds, and three hours later 24 people whom the first of them brought in."""
    nodes, seeds = tables[1], plan.seeds[["id"]]
    others = nodes[~nodes.id.isin(seeds.id)][:24]
    rows = pd.concat([seeds, others.assign(referrer=seeds.id[0])])
    return rows.assign(time=[START] * 6 + [START + pd.Timedelta(hours=3)] * 24)


def test_a_running_campaign_is_held_against_the_forecast_for_its_time(client, plan, outcome):
    review = client.review_campaign(plan, outcome, as_of=START + pd.Timedelta(hours=4))
    assert (review.running, review.elapsed) == (True, datetime.timedelta(hours=4))
    assert review.actual == review.caused == pytest.approx(30 / 300)
    assert review.forecast < review.final_forecast
    assert review.campaign_range.high < review.caused and review.percentile > 95
    text = words(review)
    assert "still running. After 4 hours, 30 of 300 people (10.0%) adopted" in text
    assert "That is above the forecast for that time" in text
    assert "an attribution, and no experiment" in text


def test_a_flop_is_below_the_forecast_in_total_and_by_group(client, plan, outcome):
    review = client.review_campaign(plan, outcome[:1], as_of=LATER)
    assert not review.running and review.final_forecast == review.forecast
    assert review.percentile < 5 and review.fairness_percentile < 5
    assert "That is below the forecast, by" in words(review)
    assert "less fair than planned" in words(review)
    table = review.table
    assert list(table.index) == list(plan.table.index)
    assert table.loc["everyone"].to_dict() == {
        "size": 300,
        "actual": review.actual,
        "caused": review.caused,
        "forecast": review.forecast,
        "campaign_low": review.campaign_range.low,
        "campaign_high": review.campaign_range.high,
        "percentile": review.percentile,
    }
    assert list(table.caused[1:3]) == [group.fraction for group in review.message.caused.groups]
    assert list(table.percentile[1:].dropna()) == review.message.group_percentiles


def test_a_plan_its_job_and_its_seeds_give_one_review(client, logged, plan, outcome):
    by_job = client.review_campaign(plan.job, outcome)
    model = {"group_attributes": "language", "audit_attributes": "age", "acceptance": 0.9}
    for same in (
        client.review_campaign(plan=plan, outcome=outcome),
        client.review_campaign(client.get_job(plan.job), outcome),
        client.review_campaign(logged, outcome, seeds=plan.seeds, **model),
    ):
        assert same.message.request == by_job.message.request
        assert same.table.equals(by_job.table)


def test_a_keyword_replaces_only_its_own_part_of_the_plan(client, plan, outcome):
    review = client.review_campaign(plan, outcome, seeds=plan.seeds[:2], min_group_size=3)
    campaign = review.message.request.campaign
    assert [seed.id for seed in campaign.seeds] == list(plan.seeds.id[:2])
    assert (campaign.audience.audit_attributes, campaign.audience.min_group_size) == (["age"], 3)


def test_a_saved_plan_outlasts_its_job_and_an_erasure(client, tmp_path):
    club = client.upload_graph("reviewed", nx.karate_club_graph())
    client.find_fair_seeds(club, k=2, method="degree").save(tmp_path / "plan.zip")
    plan = fairseed.load(tmp_path / "plan.zip")
    client.delete_job(plan.job)
    client.append_graph(club, edges=pd.DataFrame({"source": [5], "target": [99]}))
    review = client.review_campaign(plan, [0, 33, 1])
    assert (review.message.graph.version, review.actual) == (club.version, pytest.approx(3 / 34))
    assert (review.elapsed, review.fairness_percentile) == (None, None)

    client.erase_people(club, ids=[7, 8])
    with pytest.warns(
        UserWarning, match="is gone, so the forecast is from graphs/reviewed@3"
    ) as caught:
        assert client.review_campaign(plan, [0, 33, 1]).actual == pytest.approx(3 / 33)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "respelled",
    [
        lambda rows: rows.assign(time=rows.time.dt.strftime("%Y-%m-%dT%H:%M:%SZ")),
        lambda rows: rows.assign(time=rows.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        lambda rows: rows.assign(time=rows.time.astype("datetime64[s]")).set_index(["time", "id"]),
        lambda rows: rows.rename(columns={"id": "User ID", "time": "ts", "referrer": "invited_by"}),
        pl.from_pandas,
        lambda rows: rows[["id", "time", "referrer"]].to_dict("records"),
    ],
    ids="text zone index names polars dicts".split(),
)
def test_an_outcome_may_be_spelled_in_many_ways(client, plan, outcome, respelled):
    rows = client.review_campaign(plan, respelled(outcome)).message.request.outcome
    assert [row.id for row in rows] == list(outcome.id)
    assert [row.time.ToDatetime() for row in rows] == list(outcome.time)
    assert [row.referrer for row in rows] == list(outcome.referrer.fillna(""))


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        ({"time": 1_767_600_000}, TypeError, "outcome.time: give a datetime"),
        ({"time": "03/04/2026"}, ValueError, "outcome.time: give a datetime"),
        ({"time": START, "date": LATER}, TypeError, "the times could be in any"),
        ({"signed_up": START}, TypeError, "rename the column 'signed_up'"),
    ],
)
def test_times_are_never_guessed(client, plan, columns, error, message):
    with pytest.raises(error, match=message):
        client.review_campaign(plan, plan.seeds[["id"]].assign(**columns))


def test_an_outcome_in_the_place_of_the_plan_is_refused(client, outcome):
    with pytest.raises(TypeError, match="give a plan, its job, or a graph"):
        client.review_campaign(outcome)


@pytest.mark.parametrize("column", ["event_type", "Product ID"])
def test_a_whole_export_is_not_taken_for_one_campaign(client, logged, plan, outcome, column):
    mixed = outcome.assign(**{column: ["a", "b"] * 15})
    with pytest.raises(ValueError, match=f"the column '{column}' has several values"):
        client.review_campaign(plan, mixed)
    with pytest.raises(ValueError, match="has several values"):
        client.find_fair_seeds(logged, k=1, reached=mixed)
    assert client.review_campaign(plan, outcome.assign(**{column: ["a", "A"] * 15})).actual > 0


def test_without_a_log_there_is_no_verdict(client):
    club = client.upload_graph("guessed", nx.karate_club_graph())
    review = client.review_campaign(club, [0, 1], seeds=[0])
    assert "2 of 34 people (5.9%) adopted" in words(review)
    assert "has not been measured" in words(review) and "percentile 0" not in words(review)

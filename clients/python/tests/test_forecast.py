"""What a manager asks before a campaign: how many, by when, and at what cost."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import words

QUICK = {"group_attributes": "language", "effort": "quick"}


@pytest.fixture(scope="module")
def plan(client, logged):
    return client.find_fair_seeds(logged, k=6, within="36h", **QUICK)


def test_one_campaign_has_a_wider_range_than_the_mean(plan):
    low, high = plan.campaign_range
    assert low < plan.interval.low < plan.interval.high < high
    assert f"between {low * 300:.0f} and {high * 300:.0f} people adopt" in words(plan)
    ranges = [group.campaign_range for group in plan.message.reach.groups]
    assert plan.table[["campaign_low", "campaign_high"]].values.tolist() == [
        [low, high],
        *([ends.low, ends.high] for ends in ranges),
    ]


def test_reach_rises_by_time_until_the_deadline(client, plan, town):
    curve = plan.by_time.set_index("elapsed").fraction
    assert curve.is_monotonic_increasing
    assert (curve.index[0], curve.index[-1]) == (pd.Timedelta(0), pd.Timedelta(hours=36))
    assert curve.iloc[-1] == pytest.approx(plan.total)
    assert "within 36 hours" in words(plan)
    assert client.evaluate_seeds(town, seeds=plan).by_time.empty


@pytest.mark.parametrize(
    "within", ["1.5d", "2160m", 129_600, datetime.timedelta(hours=36), np.timedelta64(36, "h")]
)
def test_a_deadline_is_text_seconds_or_a_timedelta(client, logged, plan, within):
    assert client.find_fair_seeds(logged, k=6, within=within, **QUICK).message == plan.message


def test_each_seed_has_a_history(plan, tables):
    events = tables[2]
    past = events.assign(time=pd.to_datetime(events.time)).groupby("id").time
    seeds = plan.seeds.set_index("id")
    assert list(seeds.history_adoptions) == list(past.size()[seeds.index])
    assert list(seeds.history_last_seen) == list(past.max()[seeds.index])
    assert (seeds.history_brought_in > 0).all()


def test_a_target_reach_takes_the_place_of_k(client, logged):
    plan = client.find_fair_seeds(logged, target_reach=0.05, cost_attribute="fee", **QUICK)
    assert plan.worst_group.high > 0.05
    assert f"It takes a budget of {plan.cost:.0f} to reach 5.00% of every group" in words(plan)


def test_budgets_have_their_returns(client, logged):
    sweep = client.compare_methods(logged, budgets=[80, 40], cost_attribute="fee", **QUICK)
    returns, summary = sweep.returns, sweep.summary
    assert list(returns.budget) == list(summary.budget) == list(sweep.curves.budget) == [40, 80]
    assert np.allclose(returns.people, summary.total * 300)
    assert np.allclose(returns.cost_per_person, summary.cost / returns.people)
    assert list(sweep.seeds.groupby("budget").cost.sum()) == list(summary.cost)
    assert f"80 {returns.people[1]:.1f} {returns.added_people[1]:.1f}" in words(sweep)
    with pytest.raises(ValueError, match="budgets"):
        _ = client.compare_methods(logged, k=1, contenders="top-referrers").returns


def test_a_first_wave_with_times_goes_on_spreading(client, logged, plan):
    heard = plan.seeds[["id"]].assign(time=pd.Timestamp("2026-01-05"))
    second = client.find_fair_seeds(logged, k=2, reached=heard, **QUICK)
    assert second.reached_before == 6 / 300 < second.first_wave_alone < second.total
    assert f"would by themselves go on to about {second.first_wave_alone * 300:.0f}" in words(
        second
    )
    for same in ({"adoptions": heard}, {"audience": {"reached": pa.table(heard).to_reader()}}):
        assert client.find_fair_seeds(logged, k=2, **same, **QUICK).message == second.message

    stopped = client.find_fair_seeds(logged, k=2, reached=heard[["id"]], **QUICK)
    assert (stopped.reached_before, stopped.first_wave_alone) == (6 / 300, None)


def test_several_budgets_are_told_their_keyword(client, logged):
    with pytest.raises(TypeError, match="several as budgets"):
        client.compare_methods(logged, budget=[100, 200])

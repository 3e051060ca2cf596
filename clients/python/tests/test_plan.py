"""What a plan shows without its message: attributes, tables and text."""

import pytest
from support import words

import fairseed


@pytest.fixture(scope="module")
def plan(client, logged):
    return client.find_fair_seeds(
        logged,
        k=6,
        group_attributes="language",
        audit_attributes="age",
        compare_with="degree",
        compare_seeds=["ada.ash", "ada.oak"],
        exclude="no one",
        effort="quick",
    )


def ends(interval):
    return interval.low, interval.high


def test_the_main_figures_are_attributes(plan):
    reach = plan.message.reach
    assert (plan.total, plan.gap, plan.cost) == (reach.total.fraction, reach.gap.fraction, None)
    worst = reach.worst_group
    assert plan.worst_group == fairseed.Group(
        "language", worst.value, worst.size, worst.fraction, *ends(worst.credible_interval)
    )
    assert (plan.method, plan.objective) == ("optimize", "maximin")
    assert (plan.probability_source, plan.finding) == ("log", "influence")


def test_the_interval_is_the_credible_one_where_there_is_one(client, plan, town):
    assert plan.interval == ends(plan.message.reach.total.credible_interval)
    groups = plan.groups
    assert list(groups.columns[:6]) == ["attribute", "value", "size", "fraction", "low", "high"]
    assert list(groups.low) == list(groups.credible_interval_low) != list(groups.interval_low)

    guessed = client.evaluate_seeds(town, seeds=plan, group_attributes="age")
    assert guessed.interval == ends(guessed.message.reach.total.interval)
    assert list(guessed.groups.high) == list(guessed.groups.interval_high)
    assert (guessed.probability_source, guessed.finding) == ("weighted-cascade", None)


def test_the_summary_has_the_plan_beside_its_comparisons(plan):
    summary = plan.summary
    assert list(summary.index) == ["plan", "greedy", "degree", "top-referrers", "own-seeds"]
    assert list(summary.columns) == "seeds total low high worst_group worst gap cost".split()
    assert list(summary.seeds) == [6, 6, 6, 6, 2]
    assert tuple(summary.loc["plan", ["total", "low", "high"]]) == (plan.total, *plan.interval)
    assert summary.total["greedy"] - plan.total == pytest.approx(plan.cost_of_fairness)
    assert summary.worst["degree"] == plan.message.comparisons[1].reach.worst_group.fraction


def test_the_table_has_each_groups_reach_under_each_plan(plan):
    table = plan.table
    own = ["size", "plan", "low", "high", "campaign_low", "campaign_high"]
    assert list(table.columns) == [*own, *plan.summary.index[1:]]
    assert len(table) == 1 + 2 + 3
    assert dict(table.loc["everyone", plan.summary.index]) == dict(plan.summary.total)
    greedy = plan.message.comparisons[0].reach
    for group in [*greedy.groups, *greedy.other_groups]:
        assert table.greedy[f"{group.attribute}: {group.value}"] == group.fraction


def test_printing_gives_the_doubts_the_headline_the_table_and_the_warnings(plan):
    text = words(plan)
    assert text.startswith("The log is old")
    assert f"about {plan.total * 300:.0f} of 300 people" in text
    assert " ".join(plan.message.headline.split()) in text
    spanish = " ".join(f"{fraction:.1%}" for fraction in plan.table.loc["language: spanish"][1:])
    assert f"language: spanish 80 {spanish}" in text
    assert plan.warning_codes == ["unknown_ids"]
    assert text.endswith(f"Warning (unknown_ids): {plan.warnings[0]}")


def test_the_headline_has_the_money_the_value_and_a_missed_target(client, tables):
    edges, nodes, _ = tables
    graph = client.upload_graph("priced", edges, nodes.assign(fee=1250.5))
    plan = client.find_fair_seeds(
        graph,
        budget=3000,
        cost_attribute="fee",
        value_attribute="fee",
        group_attributes="age",
        floors={"value": "65+", "fraction": 0.9},
        effort="quick",
    )
    text = words(plan)
    assert text.startswith("How far word spreads here has not been measured")
    assert "The seeds cost 2,501 of the budget of 3,000." in text
    assert "of the value of 300 people" in text
    assert "A target is not met." in text


def test_a_plan_without_groups(client, town):
    plan = client.find_fair_seeds(town, k=1, method="greedy", probability=0)
    assert (plan.worst_group, plan.gap) == (None, None)
    assert (list(plan.table.index), list(plan.summary.index)) == (["everyone"], ["plan"])
    assert plan.groups.empty
    assert "about 1 of 300 people (0.33%)" in words(plan)
    assert "The seeds themselves make up about 1 person" in words(plan)


def test_a_label_cannot_steer_the_terminal_or_reverse_the_figures(client, tables):
    edges, nodes, _ = tables
    graph = client.upload_graph("trial", edges, nodes.replace("spanish", "a\u202eb\x9bc"))
    result = client.evaluate_seeds(graph, seeds="ada.ash", group_attributes="language")
    assert "language: a\ufffdb\ufffdc" in str(result)
    assert "a\u202eb\x9bc" in set(result.groups.value)

"""The sentences that a printed result begins with. As in the report, any doubt comes first."""

import math
from collections.abc import Callable
from typing import Any

from fairseed import _reach
from fairseed._enums import word
from fairseed._printing import amount, counted, duration, percent
from fairseed.v1 import reach_pb2
from fairseed.v1.campaign_pb2 import FindFairSeedsResponse
from fairseed.v1.graph_pb2 import Log
from fairseed.v1.learning_pb2 import LearnInfluenceResponse
from fairseed.v1.review_pb2 import ReviewCampaignResponse

_FINDINGS = {
    reach_pb2.FINDING_LITTLE_OR_NO_INFLUENCE: "The log shows little or no influence.",
    reach_pb2.FINDING_TOO_THIN: "The log is too thin to tell how much influence there is.",
}
_UNUSUAL = 5  # The percentile at which the range of one campaign begins.


class _Heads:
    """Spells a fraction of the audience in people, unless people differ in value."""

    def __init__(self, request: Any, reach: reach_pb2.Reach) -> None:
        self._by_value = bool(request.audience.value_attribute)
        self._size = reach.audience_size

    def out_of(self, fraction: float) -> str:
        audience = counted(self._size, "person", "people")
        if self._by_value:
            return f"{percent(fraction)} of the value of {audience}"
        return f"about {self._people(fraction)} of {audience} ({percent(fraction)})"

    def level(self, fraction: float) -> str:
        share = percent(fraction)
        return share if self._by_value else f"about {self._people(fraction)} ({share})"

    def between(self, ends: reach_pb2.Interval) -> str:
        if self._by_value:
            return f"between {percent(ends.low)} and {percent(ends.high)}"
        low, high = self._people(ends.low, math.floor), self._people(ends.high, math.ceil)
        return f"between {low} and {high} people"

    def _people(self, fraction: float, rounded: Callable[[float], int] = round) -> str:
        """To three significant digits, in whole people, and below one to a tenth."""
        people = fraction * self._size
        unit = 0.1 if people < 1 else 10 ** max(math.floor(math.log10(people)) - 2, 0)
        return amount(unit * rounded(round(people / unit, 6)))


def cautions(reply: Any) -> list[str]:
    """For a reply that has `assumptions`."""
    if not reply.assumptions.probabilities_measured:
        return ["How far word spreads is assumed and not measured, so this is no forecast."]
    return _about_log(reply.assumptions, reply.graph.log)


def about_seeds(reply: Any) -> list[str]:
    """For the reply of FindFairSeeds or EvaluateSeeds."""
    reach, diffusion = reply.reach, reply.request.diffusion
    heads = _Heads(reply.request, reach)
    seeds = counted(len(reply.seeds), "seed", "seeds")
    if isinstance(reply, FindFairSeedsResponse) and reply.HasField("cost"):
        budget = reply.request.constraints.budget
        limit = f" of a budget of {amount(budget)}" if budget else ""
        seeds += f", costing {amount(reply.cost)}{limit},"
    reached = heads.out_of(reach.total.fraction)
    if diffusion.HasField("within"):
        reached += f" within {duration(diffusion.within.ToNanoseconds() / 1e9)}"
    interval = _interval(reach.total.fraction, _reach.interval_of(reach.total))
    if reply.HasField("reached_before"):
        seeds = f"Together with the first wave, {seeds}"
    sentences = [f"{seeds} can be expected to reach {reached}, with {interval}."]
    if reply.HasField("reach_of_seeds_alone"):
        themselves = heads.level(reply.reach_of_seeds_alone - reply.reached_before)
        sentences.append(f"The seeds themselves are {themselves}.")
    if reply.HasField("reached_before"):
        sentences.append(f"Before them, {heads.level(reply.reached_before)} had heard.")
    if reply.HasField("first_wave_alone"):
        alone = heads.level(reply.first_wave_alone.fraction)
        sentences.append(f"Without further seeds, those would go on to {alone}.")
    guessed = reply.assumptions.probability_source == reach_pb2.PROBABILITY_SOURCE_WEIGHTED_CASCADE
    if reach.total.HasField("campaign_range") and not guessed:
        ends = heads.between(reach.total.campaign_range)
        sentences.append(f"Nine times in ten, one campaign reaches {ends}.")
    if newcomers := round(reach.newcomers.people):
        people = counted(newcomers, "person", "people")
        sentences.append(f"About {people} from outside the graph would be brought in too.")
    return sentences + _about_groups(reach)


def about_targets(reply: FindFairSeedsResponse) -> list[str]:
    sentences = []
    if reply.request.HasField("target_reach"):
        whom = "every group" if reply.reach.groups else "the audience"
        share = percent(reply.request.target_reach)
        sentences.append(f"That is what it takes to reach {share} of {whom}.")
    for target in reply.targets:
        if not target.met:
            kind = str(word(target, "kind")).replace("-", "_")
            group = f" for {_named(target)}" if target.value else ""
            sentences.append(
                f"The {kind} of {percent(target.target)}{group} is missed, "
                f"with {percent(target.achieved.fraction)}."
            )
    return sentences


def about_review(reply: ReviewCampaignResponse) -> list[str]:
    heads = _Heads(reply.request.campaign, reply.actual)
    when, by_then = "In all", ""
    if reply.running:
        when = f"The campaign is still running. After {duration(reply.elapsed_seconds)}"
        by_then = " for that time"
    place = "within" if reply.percentile <= 100 - _UNUSUAL else "above"
    sentences = [
        f"{when}, {heads.out_of(reply.actual.total.fraction)} adopted, and "
        f"{heads.level(reply.caused.total.fraction)} are put down to the seeds, themselves "
        "included.",
        f"That is {'below' if reply.percentile < _UNUSUAL else place} the forecast{by_then}, by "
        f"which nine campaigns in ten reach {heads.between(reply.forecast.total.campaign_range)}; "
        f"it lies at percentile {reply.percentile:.0f}.",
    ]
    if reply.running:
        end = heads.level(reply.final_forecast.total.fraction)
        sentences.append(f"The forecast for its end was {end}.")
    if reply.HasField("fairness_percentile"):
        less = reply.fairness_percentile < _UNUSUAL
        sentences.append(
            f"It was {'less fair than planned' if less else 'as fair as planned, within chance'}: "
            f"the group reached least, {_named(reply.caused.worst_group)}, got "
            f"{reply.caused.worst_to_best.fraction:.2f} times the share of the group reached most, "
            f"where the forecast was {reply.forecast.worst_to_best.fraction:.2f}."
        )
    return sentences


def about_attribution(reply: ReviewCampaignResponse) -> str:
    return (
        "This is an attribution, and no experiment. An adoption is put down to the seeds as far as "
        f"its referrers, or else the model, lead back to one of the {reply.active_seeds:,} who "
        "took part. Some of those people might have adopted without them."
    )


def about_influence(reply: LearnInfluenceResponse) -> list[str]:
    share, ends = reply.influenced_share, reply.influenced_interval
    interval = _interval(share, _reach.Interval(ends.low, ends.high))
    return [
        *_about_log(reply, reply.graph.log),
        f"Word of mouth caused {percent(share)} of the adoptions, with {interval}.",
        f"An adopter directly brings in {reply.viral_coefficient:.2g} people on average.",
    ]


def _about_groups(reach: reach_pb2.Reach) -> list[str]:
    if not reach.groups:
        return []
    worst = reach.worst_group
    least = min([worst, *reach.other_groups], key=lambda group: group.fraction)
    sentences = [f"The group reached least is {_named(least)}, with {percent(least.fraction)}."]
    if least is not worst:
        sentences.append(
            "That group does not count toward fairness; of those that do, it is "
            f"{_named(worst)}, with {percent(worst.fraction)}."
        )
    return sentences if len(_reach.all_groups(reach)) > 1 else []


def _about_log(learned: Any, log: Log) -> list[str]:
    sentences = [_FINDINGS.get(learned.finding, "")]
    if learned.trends.forward_test.failed:
        sentences.append("Forecasts like this one failed a test on the log's own past.")
    if flops := learned.trends.flops.campaigns:
        sentences.append(
            f"The log's last {flops} campaigns flopped, so forecasts take the next to be like them."
        )
    if learned.trends.old:
        day = log.end_time.ToDatetime().date()
        sentences.append(f"The log is old, and the figures are as of its end on {day}.")
    return sentences


def _named(group: Any) -> str:
    return f'{group.attribute} "{group.value}"'


def _interval(fraction: float, interval: _reach.Interval) -> str:
    low, high = (percent(end, like=fraction) for end in interval)
    return f"a 95% interval of {low} to {high}"

"""A result that was saved or pickled needs no server."""

import json
import pickle
import zipfile

import pytest
from support import PACKAGE

import fairseed

SPECTRAL = {"embedding": {"preset": "spectral", "dimensions": 2}}
CALLS = {
    "find_fair_seeds": ({"k": 2, "people_reach": True, "effort": "quick"}, "people_reach"),
    "evaluate_seeds": ({"seeds": [0, 1]}, "seeds"),
    "compare_methods": ({"k": 1, "contenders": "degree"}, "summary"),
    "review_campaign": ({"seeds": [0, 1], "outcome": range(9)}, "table"),
    "learn_influence": ({}, "probabilities"),
    "train_embedding": (SPECTRAL, "vectors"),
    "evaluate_embedding": ({**SPECTRAL, "training_edges": True}, "training_edges"),
}


@pytest.fixture(scope="module")
def numbered(client, tables):
    edges, nodes, events = tables
    number = {person: place for place, person in enumerate(nodes.id)}.get
    events = events.assign(id=events.id.map(number))
    return client.upload_graph("numbered", edges.map(number), events=events)


@pytest.mark.parametrize("call", CALLS)
def test_a_copy_has_the_reply_the_report_and_the_files(client, numbered, tmp_path, call):
    options, table = CALLS[call]
    result = getattr(client, call)(numbered, **options)
    result.save(tmp_path / "result.zip")
    loaded = fairseed.load(tmp_path / "result.zip")
    for copy in (loaded, pickle.loads(pickle.dumps(result)), pickle.loads(pickle.dumps(loaded))):
        assert (type(copy), copy.job, copy.message) == (type(result), result.job, result.message)
        assert (str(copy), copy.report) == (str(result), result.report)
        assert getattr(copy, table).equals(getattr(result, table))
    assert [path.name for path in tmp_path.iterdir()] == ["result.zip"]


def test_the_report_outlasts_the_client_and_other_files_warn(tables, tmp_path):
    with fairseed.local() as client:
        plan = client.find_fair_seeds(
            client.upload_graph("town", tables[0]), k=1, people_reach=True
        )
    with pytest.warns(UserWarning, match="without people_reach.csv: .*closed") as caught:
        plan.save(tmp_path / "plan.zip")
    assert [warning.filename for warning in caught] == [__file__]
    loaded = fairseed.load(tmp_path / "plan.zip")
    assert "<html" in loaded.report
    with pytest.raises(fairseed.Error, match="NOT_SAVED"):
        _ = loaded.people_reach


def test_a_plan_that_was_saved_in_the_first_format_loads():
    plan = fairseed.load(PACKAGE / "tests/saved/format-1.zip")
    assert sorted(plan.seeds.id) == [0, 33]
    assert (plan.worst_group.attribute, len(plan.people_reach)) == ("club", 34)
    assert "Seeds: 33, 0" in str(plan) and "2 seeds" in plan.report


def test_what_is_no_saved_result_is_refused(tmp_path):
    path = tmp_path / "plan.zip"
    whole = (PACKAGE / "tests/saved/format-1.zip").read_bytes()
    for content in (b"", b"id\n1\n", whole[:-50], whole[:400] + bytes(50) + whole[450:]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="plan.zip: this is no saved result"):
            fairseed.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("result.json", json.dumps({"format": 2}))
    with pytest.raises(ValueError, match="upgrade the client"):
        fairseed.load(path)

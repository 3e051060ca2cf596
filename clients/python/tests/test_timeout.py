"""Each call here would never end without its timeout."""

import contextlib
import datetime
import inspect

import pytest
from relay import Relay
from support import ENDLESS, eventually

import fairseed
from fairseed.v1.job_pb2 import Job


def timing_out(message=""):
    return pytest.raises(fairseed.Error, match=f"DEADLINE_EXCEEDED: .*its timeout of {message}")


def test_every_call_takes_one():
    methods = inspect.getmembers(fairseed.Client, inspect.isfunction)
    lacking = [name for name, f in methods if "timeout" not in inspect.signature(f).parameters]
    assert [name for name in lacking if name[0] != "_"] == ["close"]


def test_it_cancels_a_job_unless_that_can_be_joined_again(serve, tables):
    with fairseed.Client(serve("--threads=1").address) as client:
        graph = client.upload_graph("town", tables[0], timeout=float("inf"))
        with timing_out("0.3 s"):
            client.find_fair_seeds(graph, **ENDLESS, timeout=0.3)
        assert eventually(lambda: list(client.list_jobs(state="cancelled")))

        job = client.submit_job(find_fair_seeds={"graph": graph, **ENDLESS}, request_id="mine")
        with timing_out():
            client.find_fair_seeds(graph, **ENDLESS, request_id="mine", timeout=0.1)
        with timing_out("0.1 s"):
            client.watch_job(job, timeout=datetime.timedelta(milliseconds=100))
        assert client.get_job(job).state in (Job.STATE_QUEUED, Job.STATE_RUNNING)


def test_the_clients_own_applies_to_each_kind_of_call(serve, tables):
    with (
        contextlib.closing(Relay(serve().address)) as relay,
        fairseed.Client(relay.address, timeout=0.1) as client,
    ):
        assert not list(client.list_graphs(timeout=60))
        relay.loses_replies = True
        for call in (
            lambda: client.get_graph("town"),
            lambda: list(client.list_jobs()),
            lambda: client.upload_graph("town", tables[0]),
            lambda: client.download_artifact("artifacts/a"),
        ):
            with timing_out("0.1 s"):
                call()


def test_it_ends_the_retries(serve):
    server = serve()
    server.kill()
    with timing_out("0.5 s"):
        fairseed.Client(server.address, patience=1e6).get_graph("town", timeout=0.5)

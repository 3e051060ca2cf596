"""Jobs, and what becomes of them when something goes wrong."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from relay import Relay
from support import ENDLESS, eventually, start_python

import fairseed
from fairseed.v1.job_pb2 import Job


@pytest.fixture
def background():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


def test_a_job_is_submitted_watched_cancelled_and_deleted(client, town):
    job = client.submit_job(find_fair_seeds={"graph": town, "k": 2}, request_id="spring")
    plan = client.watch_job(job)
    assert client.get_job(job).result.find_fair_seeds == plan.message
    assert client.find_fair_seeds(town, k=2, request_id="spring").job == plan.job == job.name
    assert len(plan.seeds) == 2

    endless = client.submit_job(find_fair_seeds={"graph": town, **ENDLESS})
    cancelled = fairseed.to_dict(client.cancel_job(endless))
    assert (cancelled["state"], cancelled["result"]) == ("cancelled", None)
    assert cancelled["create_time"] <= cancelled["end_time"]
    assert [job.name for job in client.list_jobs(state="cancelled")] == [endless.name]
    with pytest.raises(fairseed.Error, match=f"(?s)CANCELLED.*{endless.name}"):
        client.watch_job(endless.name)
    client.delete_job(endless)
    assert not list(client.list_jobs(state="cancelled"))


def test_a_failed_job_raises_its_reason(serve, tables):
    client = fairseed.Client(serve("--job-timeout=0.1").address)
    with pytest.raises(fairseed.Error) as caught:
        client.find_fair_seeds(client.upload_graph("town", tables[0]), **ENDLESS)
    assert (caught.value.code, caught.value.reason) == ("ABORTED", "JOB_TIMEOUT")


def test_a_lost_reply_makes_no_second_version_or_job(serve, tables, background):
    server = serve()
    direct = fairseed.Client(server.address)
    with (
        contextlib.closing(Relay(server.address)) as relay,
        fairseed.Client(relay.address) as client,
    ):
        assert not list(client.list_graphs())  # Connects.
        relay.loses_replies = True
        upload = background(client.upload_graph, "town", tables[0][:50])
        eventually(lambda: list(direct.list_graphs()))
        relay.drop_connections()
        assert upload.result().version == 1

        relay.loses_replies = True
        plan = background(client.find_fair_seeds, "town", k=2)
        eventually(lambda: list(direct.list_jobs()))
        relay.drop_connections()
        assert [plan.result().job] == [job.name for job in direct.list_jobs()]


def test_a_call_outlasts_a_crash_of_the_server(serve, tables, background):
    server = serve("--job-threads=1", "--lease=1.5")
    with fairseed.Client(server.address) as client:
        graph = client.upload_graph("town", tables[0])
        blocker = client.submit_job(find_fair_seeds={"graph": graph, **ENDLESS})
        eventually(lambda: client.get_job(blocker).state == Job.STATE_RUNNING)
        plan = background(client.find_fair_seeds, graph, k=2)
        [queued] = eventually(lambda: list(client.list_jobs(state="queued")))
        server.kill()
        cancelled = background(client.cancel_job, blocker)
        server.start()
        assert cancelled.result().state == Job.STATE_CANCELLED
        assert (plan.result().job, len(plan.result().seeds)) == (queued.name, 2)


def test_patience_runs_out(serve):
    server = serve()
    server.kill()
    with pytest.raises(fairseed.Error, match="UNAVAILABLE"):
        fairseed.Client(server.address, patience=0.2).get_graph("town")


@pytest.mark.parametrize(
    ("request_id", "state"), [(None, Job.STATE_CANCELLED), ("mine", Job.STATE_RUNNING)]
)
def test_a_bar_shows_progress_and_ctrl_c_cancels(serve, tables, request_id, state):
    client = fairseed.Client(serve().address)
    client.upload_graph("town", tables[0])
    caller = start_python(
        "import signal, fairseed\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"client = fairseed.Client({client.server!r}, progress=True)\n"
        f"client.find_fair_seeds('town', request_id={request_id!r}, **{ENDLESS})"
    )
    try:
        [job] = eventually(lambda: [job for job in client.list_jobs() if job.progress.activity])
        assert any(client.get_job(job).progress.activity in line for line in caller.stderr)
        caller.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in caller.communicate(timeout=60)[1]
    finally:
        caller.kill()
    assert client.get_job(job).state == state

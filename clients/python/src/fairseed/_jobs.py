"""Runs a long call as a job, so that it outlasts lost connections and restarts."""

import uuid
import warnings
from collections.abc import Mapping
from typing import Any

from fairseed._connection import Connection, request_for
from fairseed._deadline import Deadline
from fairseed._errors import Error, job_error
from fairseed._id_types import TEXT
from fairseed._loading import result_of
from fairseed._options import build
from fairseed._progress import job_bar, show_job
from fairseed._result import Result
from fairseed.v1.fairseed_service_pb2 import CancelJobRequest, SubmitJobRequest
from fairseed.v1.job_pb2 import Job, JobRequest

_CANCEL_SECONDS = 20  # How long Ctrl-C waits for the server, as on the command line.
_CANCEL_SECONDS_AFTER_TIMEOUT = 2


def submission(request: Mapping[str, Any], request_id: str | None) -> SubmitJobRequest:
    """It always has an id, which makes every retry return the same job."""
    return SubmitJobRequest(
        request=build(JobRequest, request), request_id=request_id or str(uuid.uuid4())
    )


def watch(
    connection: Connection,
    job: str | Job,
    deadline: Deadline,
    progress: bool | None,
    inline_id_type: str = TEXT,
) -> Result[Any]:
    request = request_for("WatchJob", {"name": job})
    try:
        with job_bar(progress) as bar:
            ended: Job = connection.watch(
                "WatchJob", request, deadline, lambda state: show_job(bar, state)
            )
        if ended.state != Job.STATE_SUCCEEDED:
            raise job_error(ended)
    except Error as error:
        # If it was only the connection that failed, the caller can watch the job again.
        error.add_note(f"The job is {request.name}.")
        raise
    return result_of(ended, connection, deadline, inline_id_type)


def run(
    connection: Connection,
    request: Mapping[str, Any],
    request_id: str | None,
    deadline: Deadline,
    progress: bool | None,
    inline_id_type: str,
) -> Any:
    """Ctrl-C and the deadline cancel the job, unless the caller chose its id, to join it again."""
    submit = submission(request, request_id)
    job = None
    try:
        job = connection.call("SubmitJob", submit, deadline)
        return watch(connection, job, deadline, progress, inline_id_type)
    except KeyboardInterrupt:
        if not request_id:
            _cancel(connection, submit, job, Deadline(_CANCEL_SECONDS))
        raise
    except Error as error:
        if error.code == "DEADLINE_EXCEEDED" and not request_id:
            _cancel(connection, submit, job, Deadline(_CANCEL_SECONDS_AFTER_TIMEOUT))
        raise


def _cancel(
    connection: Connection, submit: SubmitJobRequest, job: Job | None, deadline: Deadline
) -> None:
    try:
        # The server may have a job whose name never arrived. The same request gives that name.
        name = (job or connection.call("SubmitJob", submit, deadline)).name
        connection.call("CancelJob", CancelJobRequest(name=name), deadline)
    except Error as error:
        warnings.warn(f"the job may still be running: {error}", stacklevel=1)

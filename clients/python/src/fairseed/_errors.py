"""The exception for whatever the server, or the way to it, refuses; and those for bad input."""

import contextlib
from collections.abc import Iterator

import grpc
from google.rpc import error_details_pb2, status_pb2

from fairseed.v1.job_pb2 import Job

_CODE_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}


class Error(Exception):
    """A call or a job failed.

    Attributes:
        code: The name of the gRPC status code, such as "NOT_FOUND".
        reason: A stable name for the cause, such as "TOKEN_INVALID", or else the code's name.
        message: The cause, for a person to read.
        retry_after: The seconds after which the same call may succeed, if the server says so.
    """

    def __init__(
        self, code: str, reason: str, message: str, retry_after: float | None = None
    ) -> None:
        super().__init__(code, reason, message)
        self.code = code
        self.reason = reason or code
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def call_error(error: grpc.RpcError) -> Error:
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)  # Passes over details of other types.
                detail.Unpack(retry)
    delay = retry.retry_delay.ToNanoseconds() / 1e9 if retry.HasField("retry_delay") else None
    return Error(error.code().name, info.reason, error.details() or "", delay)


def job_error(job: Job) -> Error:
    return Error(_CODE_NAMES[job.error.code], job.error.reason, job.error.message)


@contextlib.contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Puts the name of an option, a table or a column before what is wrong with it."""
    try:
        yield
    except (TypeError, NotImplementedError) as error:  # Arrow raises the second for a type.
        raise TypeError(f"{culprit}: {error}") from None
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{culprit}: {error}") from None

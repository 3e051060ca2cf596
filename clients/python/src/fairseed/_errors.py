"""The exception for whatever the server, or the way to it, refuses."""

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
    """

    def __init__(self, code: str, reason: str, message: str) -> None:
        super().__init__(code, reason, message)
        self.code = code
        self.reason = reason or code
        self.message = message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def call_error(error: grpc.RpcError) -> Error:
    info = error_details_pb2.ErrorInfo()
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)  # Passes over details of other types.
    return Error(error.code().name, info.reason, error.details() or "")


def job_error(job: Job) -> Error:
    return Error(_CODE_NAMES[job.error.code], job.error.reason, job.error.message)

"""Makes the contract's calls by name, and retries those that fail for a passing cause."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import grpc
import tenacity
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from fairseed._channel import Channel
from fairseed._deadline import Deadline, Timeout
from fairseed._errors import Error, call_error
from fairseed._options import build
from fairseed.v1 import fairseed_service_pb2

T = TypeVar("T")

SERVICE = fairseed_service_pb2.DESCRIPTOR.services_by_name["FairSeedService"]
# The default patience, as on the command line. It is short at first, so that a wrong address or
# certificate shows soon.
_SECONDS_BEFORE_FIRST_REPLY = 3
_SECONDS_AFTER_FIRST_REPLY = 60


def request_for(method: str, options: Mapping[str, Any]) -> Any:
    return build(GetMessageClass(SERVICE.methods_by_name[method].input_type), options)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, Error) and (
        error.code == "UNAVAILABLE" or error.reason == "OVERLOADED"
    )


class Connection:
    """Threads may share one. A `patience` is the seconds for which a call may go on failing."""

    def __init__(
        self,
        channel: Channel,
        metadata: list[tuple[str, str]],
        patience: float | None,
        timeout: Timeout,
    ) -> None:
        Deadline(timeout)  # Refuses a bad one now.
        self._channel = channel
        self._metadata = metadata
        self._patience = patience
        self._timeout = timeout
        self._answered = False
        self._denied: set[str] = set()

    def close(self) -> None:
        self._channel.close()

    def deadline(self, timeout: Timeout) -> Deadline:
        """For a call that starts now. The default is the connection's timeout."""
        return Deadline(self._timeout if timeout is None else timeout)

    def was_denied(self, method: str) -> bool:
        return method in self._denied

    def call(self, method: str, request: Message, deadline: Deadline) -> Any:
        def attempt() -> Any:
            with self._started(method, request, deadline) as call:
                return call.result()

        return self._retry(attempt, deadline)

    def send(
        self, method: str, requests: Callable[[], Iterator[Message]], deadline: Deadline
    ) -> Any:
        """Streams requests to the server. Each attempt calls `requests` anew."""

        def attempt() -> Any:
            # gRPC reads the requests on a thread of its own, and cancels the call if that fails.
            failures: list[Exception] = []

            def recorded() -> Iterator[Message]:
                try:
                    yield from requests()
                except Exception as error:
                    failures.append(error)
                    raise

            with self._started(method, recorded(), deadline) as call:
                if call.exception() and failures:
                    raise failures[0]
                return call.result()

        return self._retry(attempt, deadline)

    def download(
        self, method: str, request: Message, deadline: Deadline, patience: float | None = None
    ) -> bytes:
        def attempt() -> bytes:
            with self._started(method, request, deadline) as chunks:
                return b"".join(chunk.data for chunk in chunks)

        return self._retry(attempt, deadline, patience)

    def watch(
        self, method: str, request: Message, deadline: Deadline, on_reply: Callable[[Any], None]
    ) -> Any:
        """Returns a stream's last reply. Every reply renews the patience."""

        def attempt() -> Any:
            reply = None
            try:
                with self._started(method, request, deadline) as replies:
                    for reply in replies:
                        self._answered = True
                        on_reply(reply)
            except Error as error:
                if reply is None or not _is_transient(error):
                    raise
                return None
            return reply

        while (last := self._retry(attempt, deadline)) is None:
            deadline.sleep(0.2)
        return last

    @contextlib.contextmanager
    def _started(self, name: str, request: Any, deadline: Deadline) -> Iterator[Any]:
        """Gives a future, or an iterator of replies. Leaving early, as by Ctrl-C, cancels it."""
        method = SERVICE.methods_by_name[name]
        kinds = [
            "stream" if s else "unary" for s in (method.client_streaming, method.server_streaming)
        ]
        stub = getattr(self._channel.get(), "_".join(kinds))(
            f"/{SERVICE.full_name}/{name}",
            request_serializer=GetMessageClass(method.input_type).SerializeToString,
            response_deserializer=GetMessageClass(method.output_type).FromString,
        )
        start = stub if method.server_streaming else stub.future
        call = start(request, metadata=self._metadata, timeout=deadline.seconds_left())
        try:
            yield call
            self._answered = True
        except grpc.RpcError as failure:
            error = call_error(failure)
            if error.code == "PERMISSION_DENIED":
                self._denied.add(name)
            # The server's own errors of this code have a reason.
            raise (deadline.error() if error.reason == "DEADLINE_EXCEEDED" else error) from None
        finally:
            call.cancel()

    def _retry(
        self, attempt: Callable[[], T], deadline: Deadline, patience: float | None = None
    ) -> T:
        if patience is None:
            patience = self._patience
        if patience is None:
            patience = _SECONDS_AFTER_FIRST_REPLY if self._answered else _SECONDS_BEFORE_FIRST_REPLY
        patience_end = math.inf
        last_failure: Error | None = None

        def has_run_out(_: tenacity.RetryCallState) -> bool:
            # It counts from the first failure, since an upload may have run for long before that.
            nonlocal patience_end
            patience_end = min(patience_end, time.monotonic() + patience)
            return time.monotonic() >= patience_end

        def attempt_in_time() -> T:
            nonlocal last_failure
            if deadline.has_passed():
                raise deadline.error(last_failure)
            try:
                return attempt()
            except Error as error:
                last_failure = error
                raise

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            wait=tenacity.wait_random_exponential(multiplier=0.1, min=0.05, max=2),
            sleep=deadline.sleep,
            stop=has_run_out,
            reraise=True,
        )(attempt_in_time)

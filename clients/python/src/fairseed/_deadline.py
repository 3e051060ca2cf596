"""The time by which a call, with all its requests and retries, must be over."""

import math
import time

from fairseed import _times
from fairseed._errors import Error, blaming

Timeout = _times.Duration | None

_LONGEST_SECONDS = 1e9  # gRPC's clock overflows on far longer times, and then fails at once.


class Deadline:
    """Counts from when it is made. Without a timeout it never passes."""

    def __init__(self, timeout: Timeout) -> None:
        with blaming("timeout"):
            self._seconds = math.inf if timeout is None else _times.seconds(timeout)
        if not self._seconds > 0:
            raise ValueError(f"timeout: give a time above 0, or None, not {timeout!r}")
        self._end = time.monotonic() + self._seconds

    def seconds_left(self) -> float | None:
        left = self._end - time.monotonic()
        return max(left, 0) if left < _LONGEST_SECONDS else None

    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def sleep(self, seconds: float) -> None:
        """Ends early if the deadline comes."""
        time.sleep(max(0, min(seconds, self._end - time.monotonic())))

    def error(self, last_failure: Error | None = None) -> Error:
        message = f"the call did not end within its timeout of {self._seconds:g} s"
        if last_failure is not None:
            message += f"; its last attempt failed with {last_failure}"
        return Error("DEADLINE_EXCEEDED", "", message)

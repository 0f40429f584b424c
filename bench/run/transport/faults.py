"""The ways in which a call fails, and what each means for retrying and resuming."""

from enum import StrEnum


class Kind(StrEnum):
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    RETIRED = "retired"  # The vendor has closed this API.
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"  # The request was never sent.
    CONNECTION = "connection"  # The request may have arrived, but no reply did.
    REJECTED = "rejected"
    BAD_REPLY = "bad_reply"
    JOB_FAILED = "job_failed"
    EXCEPTION = "exception"
    REFUSED = "refused"
    EMPTY = "empty"
    TRUNCATED = "truncated"


LONGEST_WAIT = 300  # Seconds. A vendor that asks for more is left for a later run.

# These are retried. A bad reply is not: it may have been billed, and would be billed again.
TRANSIENT = frozenset({Kind.RATE_LIMIT, Kind.SERVER, Kind.TIMEOUT, Kind.UNREACHABLE, Kind.CONNECTION})
# The vendor did its work and billed it, so the reply is kept and a resumed run does not ask again.
FINAL = frozenset({Kind.REFUSED, Kind.EMPTY, Kind.TRUNCATED})


class Fault(Exception):
    """A call that gave no usable reply."""

    def __init__(self, kind: Kind, message: str, *, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.wait = wait  # Seconds that the vendor asked us to leave before trying again.
        self.status: int | None = None  # Of the reply behind it, where there was one.

    @property
    def fatal(self) -> bool:
        """True if every further call would fail the same way."""
        return self.kind in (Kind.BAD_KEY, Kind.NO_CREDIT, Kind.RETIRED) or (self.wait or 0) > LONGEST_WAIT


class FatalFault(Fault):
    """A fault that every further call would meet too, whatever its kind, until the user changes a setting."""

    @property
    def fatal(self) -> bool:
        return True


class BadReply(Fault):
    """A reply that is not in the vendor's format. It must never pass for "found nothing"."""

    def __init__(self, message: str) -> None:
        super().__init__(Kind.BAD_REPLY, message)


class NotSent(Exception):
    """A call that we chose not to make. Its work is left for a later run, and is no error of the vendor's."""

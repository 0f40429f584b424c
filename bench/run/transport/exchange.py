"""The types that adapters and the transport share: vendors, requests, replies and bills."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from bench.records import Json, make_tuples
from bench.run.transport.faults import BadReply, Fault, Kind

T = TypeVar("T")
Parse = Callable[[Json], Json]

FLEX = "flex"  # The half-price service tier, as vendors and genai-prices name it.
LARGEST_NUMBER = 1e10
NEWEST = 1000  # The generation of a plugin's vendor.
WRONG_SHAPE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Raw:
    """An HTTP reply, before any adapter has read it."""

    status: int
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)  # Names in lower case. Never cached.

    @cached_property
    def json(self) -> Json:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            raise BadReply(f"the reply is not JSON: {self.text[:200]!r}") from None

    def find(self, *path: str | int) -> Json:
        """The value at a path in the JSON, or None wherever the reply has another shape."""
        try:
            value = self.json
            for step in path:
                value = value[step]
        except (BadReply, LookupError, TypeError):
            return None
        return value

    def parsed(self, parse: Callable[["Raw"], T]) -> T:
        """Apply a parser. A missing key or a wrong type in the reply becomes a BadReply."""
        try:
            return parse(self)
        except WRONG_SHAPE as error:
            raise BadReply(f"the reply has an unknown shape ({type(error).__name__}: {error})") from None

    @property
    def error_message(self) -> str:
        """The status and the vendor's own message, from any of the places where vendors put one."""
        in_error = [("error", name) for name in ("message", "detail", "info")]
        places = [*in_error, ("detail", "error"), ("error",), ("detail",), ("message",)]
        words = next((found for place in places if isinstance(found := self.find(*place), str)), self.text)
        return f"HTTP {self.status}: {words.strip() or 'no message'}"

    @property
    def usual_fault(self) -> Fault | None:
        """The fault that its status usually means, or None for a success."""
        if 200 <= self.status < 300:
            return None
        if 300 <= self.status < 400:
            return Fault(Kind.REJECTED, f"HTTP {self.status}: a redirect, which is never followed with a key")
        kinds = {401: Kind.BAD_KEY, 402: Kind.NO_CREDIT, 403: Kind.BAD_KEY, 408: Kind.TIMEOUT, 429: Kind.RATE_LIMIT}
        return Fault(kinds.get(self.status, Kind.SERVER if self.status >= 500 else Kind.REJECTED), self.error_message)

    @property
    def retry_after(self) -> float | None:
        """The seconds that the vendor asks us to wait. It may give them in milliseconds, in seconds or as a date."""
        readings: tuple[Callable[[], float], ...] = (
            lambda: float(self.headers["retry-after-ms"]) / 1000,
            lambda: float(self.headers["retry-after"]),
            lambda: parsedate_to_datetime(self.headers["retry-after"]).timestamp() - time.time(),
        )
        for read in readings:
            with suppress(KeyError, ValueError, OverflowError):
                if math.isfinite(seconds := read()):
                    return max(0.0, seconds)
        return None


def number(value: Json) -> float | None:
    """A count, a price or a time from a reply, or None if the value cannot be one."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return found if 0 <= found < LARGEST_NUMBER and not isinstance(value, bool) else None


@dataclass(frozen=True)
class Tokens:
    vendor: str  # As genai-prices names it. Empty where no list price applies.
    model: str
    input: int  # All of it, the cached part included.
    output: int  # All of it, thinking included.
    cache_read: int = 0
    cache_write: int = 0
    per_million: tuple[float, float] | None = None  # The user's own prices for input and output.
    tier: str = ""  # The service tier, in lower case, where the reply names one.


def billed_model(asked: str, reported: Json) -> str:
    """The model to price a call by. A dated snapshot is priced as the model that was asked for."""
    return reported if isinstance(reported, str) and reported and not reported.startswith(f"{asked}-20") else asked


@dataclass(frozen=True)
class Bill:
    """What a reply used. An empty bill is free."""

    fees: Mapping[str, float] = field(default_factory=dict)  # Counts, by their names in Vendor.fees.
    tokens: Tokens | None = None
    usd: float | None = None  # The vendor's own figure, which wins over list prices.
    known: bool = True


FREE = Bill()
UNKNOWN = Bill(known=False)


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # After the vendor's base address; or a whole address.
    body: Json = None
    params: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    bill: Bill | Callable[[Raw], Bill] = UNKNOWN
    once: bool = False  # It starts a costly job, so it is not retried if the vendor may have received it.
    # The blocking request that this one starts in the background. They share a cache key, so `parse` must read both.
    stands_for: "Request | None" = None


class Calls(Protocol):
    """Makes the calls for one answer, and takes care of keys, caching, retries, timing and billing.

    `parse` raises a Fault for an unusable reply; a missing key or a wrong type counts as a BadReply.
    """

    def send(self, request: Request, parse: Callable[[Raw], T]) -> T: ...

    def poll(self, request: Request, parse: Callable[[Raw], T | None]) -> T:
        """Poll the job that was just submitted, until `parse` gives something other than None."""

    def compute(self, identity: Json, work: Callable[[], Json], bill: Bill = FREE, parse: Parse | None = None) -> Json:
        """Time and cache work done on this machine. `identity` holds all that its result depends on."""

    def whole(self) -> AbstractContextManager[None]:
        """Cache the calls in this block together or not at all, as when a short-lived token links them."""

    def locate(self, link: str, redirector: str) -> str | None:
        """The target of a redirect link, or None. Only a link under the vendor's `redirector` is ever requested."""


class ErrorRule(NamedTuple):
    """One of a vendor's errors that does not mean what its status usually means, or that calls for advice."""

    kind: Kind | None  # None passes the reply on to the adapter's parser.
    status: int | None = None  # None matches any status.
    pattern: str = ""  # A regular expression that the error must contain.
    message: str = ""  # Shown in place of the vendor's own.


@dataclass(frozen=True)
class Auth:
    """Where a vendor wants its key."""

    header: str = ""
    prefix: str = ""
    param: str = ""
    login_var: str = ""  # For HTTP Basic: the variable that holds the login. The key is then the password.


BEARER = Auth(header="Authorization", prefix="Bearer ")


@dataclass(frozen=True)
class Vendor:
    name: str  # In capitals, the middle of ASKBENCH_<VENDOR>_URL.
    base_url: str = ""
    key_vars: tuple[str, ...] = ()  # The first that is set is used. Empty when no key is needed.
    auth: Auth = BEARER
    classify: Callable[[Raw], Fault | None] = lambda raw: raw.usual_fault  # For what `errors` cannot express.
    errors: tuple[ErrorRule, ...] = ()
    base_url_var: str = ""  # The vendor's own variable for another base address.
    other_vars: Mapping[str, str] = field(default_factory=dict, hash=False)  # Each with its purpose, for .env.example.
    concurrency: int | None = None  # The most calls at once that it allows, where that is low.
    per_minute: float | None = None  # Its default rate limit, where it publishes one.
    fees: Mapping[str, float] = field(default_factory=dict, hash=False)  # List prices in USD, by their names in bills.
    display_names: tuple[str, ...] = ()  # How prose names it, for the anonymiser. By default, its name.
    # Unless named, it is asked only where no earlier generation has a key. So no upgrade makes a command spend more.
    generation: int = NEWEST
    parameters: str | None = None  # The settings that it takes beyond its presets', with spaces between, if known.
    own: bool = False  # Defined in askbench.yaml, so it never gets a built-in vendor's key or headers.
    shadows: bool = False  # It is the user's own, and has the name of a vendor, whose address variable is not for it.
    # What one of the user's providers adds: the ${VARIABLES} in its settings, and the values never to be shown.
    variables: tuple[str, ...] = ()
    variable_hashes: Mapping[str, str] = field(default_factory=dict, hash=False)  # Of those that are no credentials.
    secrets: tuple[str, ...] = field(default=(), repr=False)
    reads_environment: bool = False  # It is the user's own code, which may use any key there.
    sdk: str = ""  # The SDK that carries its requests; by default, requests does.

    def __post_init__(self) -> None:
        make_tuples(self, "key_vars", "display_names", "variables", "secrets")
        make_tuples(self, "errors", of=ErrorRule)

    @property
    def account(self) -> str:
        """The key of its credentials, address and rate limit. A user's own system may share a vendor's name."""
        return f"own:{self.name}" if self.own else self.name

    @property
    def usual_vars(self) -> tuple[str, ...]:
        """The variables that a new user is asked to set."""
        return tuple(filter(None, (self.auth.login_var, *self.key_vars[:1])))

    def bill(self, fee: str, count: float = 1, **extras: float) -> Bill:
        """A bill of this vendor's fees, which are named here without the vendor. Extras of 0 are left out."""
        counts = {fee: count} | {name: used for name, used in extras.items() if used > 0}
        return Bill({f"{self.name}.{name}": used for name, used in counts.items()})

    def fault(self, raw: Raw) -> Fault | None:
        """The fault that a reply reports. Under a success status, rules see only its `error` and never the answer."""
        error = raw.text if raw.status >= 400 else str(raw.find("error") or "")
        for rule in self.errors:
            if rule.status in (None, raw.status) and re.search(rule.pattern, error):
                message = f"HTTP {raw.status}: {rule.message}" if rule.message else raw.error_message
                return Fault(rule.kind, message) if rule.kind else None
        return self.classify(raw)

"""The key and the address with which this user reaches a vendor."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.errors import UserError
from bench.files.config import environment, getenv
from bench.run.transport.exchange import Vendor
from bench.text.secrets import PIECE

KEY_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Account:
    vendor: Vendor
    base_url: str
    origin: str  # Replaces the scheme, host and port of all the vendor's addresses.
    key: str
    headers: Mapping[str, str]  # These and the params carry the secrets, and are added at the last moment.
    params: Mapping[str, str]
    secrets: tuple[str, ...]

    def url(self, path: str = "") -> str:
        address = path if "://" in path else self.base_url + path
        if not self.origin:
            return address
        origin = urlsplit(self.origin)
        return urlsplit(address)._replace(scheme=origin.scheme, netloc=origin.netloc).geturl()

    @property
    def moved(self) -> bool:
        return self.url() != self.vendor.base_url


def key_var(vendor: Vendor) -> str | None:
    """The variable that holds this vendor's key, if any does."""
    return next((name for name in vendor.key_vars if getenv(name)), None)


def missing_vars(vendor: Vendor) -> list[str]:
    return [name for name in needed_vars(vendor) if not getenv(name)]


def needed_vars(vendor: Vendor) -> list[str]:
    """Every variable that a call needs. Of the key's several names, this gives the one in use, or else the first."""
    key = key_var(vendor) or next(iter(vendor.key_vars), "")
    return [name for name in (vendor.auth.login_var, key, *vendor.variables) if name]


def open_account(vendor: Vendor) -> Account:
    for name in vendor.variables:
        if getenv(name) in vendor.secrets:
            _secret(name)
    key, auth = _secret(key_var(vendor) or ""), vendor.auth
    secrets = [key, *vendor.secrets, *(keys_in_environment() if vendor.reads_environment else ())]
    if key and auth.login_var:
        login = _secret(auth.login_var)
        key = base64.b64encode(f"{login}:{key}".encode()).decode()
        secrets += [login, key]
    return Account(
        vendor,
        base_url=_address(vendor.base_url_var) or vendor.base_url,
        origin="" if vendor.shadows else _address(f"ASKBENCH_{vendor.name.upper()}_URL"),
        key=key,
        headers={auth.header: auth.prefix + key} if key and auth.header else {},
        params={auth.param: key} if key and auth.param else {},
        secrets=tuple(secrets),
    )


def keys_in_environment() -> list[str]:
    """The values of all variables whose names suggest a key. A short value is a switch or a placeholder."""
    values = (value.strip() for name, value in environment().items() if KEY_VARIABLE.search(name))
    return [value for value in values if len(value) >= PIECE and value.isascii()]


def _secret(variable: str) -> str:
    value = getenv(variable)
    if not (value.isascii() and value.isprintable()):
        raise UserError(f"{variable} holds a line break or a character that no key has. Copy the key again.")
    return value


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _address(variable: str) -> str:
    address = getenv(variable).rstrip("/")
    if address and (not is_web_address(address) or "@" in address):
        raise UserError(f"{variable} must be an address such as http://localhost:8080, with no password.")
    return address

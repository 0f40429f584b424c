"""A vendor as this user reaches it: which key, and which address."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bench.errors import UserError
from bench.run.transport.exchange import Vendor


@dataclass(frozen=True)
class Account:
    vendor: Vendor
    base_url: str
    origin: str = ""  # Replaces the scheme, host and port of all the vendor's addresses.
    key: str = field(default="", repr=False)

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
    return next((name for name in vendor.key_vars if os.environ.get(name, "").strip()), None)


def open_account(vendor: Vendor) -> Account:
    name = key_var(vendor)
    key = os.environ[name].strip() if name else ""
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{name} holds a line break or a character that no key has. Copy the key again.")
    base_url = _address(vendor.base_url_var) or vendor.base_url
    return Account(vendor, base_url, _address(f"ASKBENCH_{vendor.name.upper()}_URL"), key)


def require_key(vendor: Vendor, needed_by: str) -> None:
    if vendor.key_vars and not key_var(vendor):
        raise UserError(f"{needed_by} needs a key. Set {vendor.key_vars[0]} in the environment or in .env.")


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _address(variable: str) -> str:
    address = os.environ.get(variable, "").strip().rstrip("/")
    if address and (not is_web_address(address) or "@" in address):
        raise UserError(f"{variable} must be an address such as http://localhost:8080, with no password.")
    return address

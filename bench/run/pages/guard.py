"""Which addresses may be fetched. Those in answers and pages are a stranger's, and must not reach into a network."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from bench.run.pages.download import NoPage

Origin = tuple[str, int]  # A host and a port.

PORTS = {"http": 80, "https": 443}
ALWAYS_THERE = "example.com"  # If this name cannot be looked up, no name can. It is never connected to.

_LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_NAT64, _GLOBAL_IPV6 = ip_network("64:ff9b::/96"), ip_network("2000::/3")
# Older versions of Python call the first of these public. The second is Azure's service for its own machines.
_ALSO_PRIVATE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def web_address(url: str) -> str:
    """The address as it is sent: with a scheme, encoded, and with no fragment, user name or password."""
    from requests import PreparedRequest

    url = url.strip()
    url = url if _SCHEME.match(url) else "https://" + url.removeprefix("//")
    if not url.lower().startswith(("http://", "https://")):
        raise NoPage("not an http or https address")
    try:
        request = PreparedRequest()
        request.prepare_url(url, None)
        parts = urlsplit(request.url or "")
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        origin_of(address)[0].encode("idna")
    except ValueError:
        raise NoPage("not a valid address") from None
    return address


def has_password(url: str) -> bool:
    return re.match(r"\s*(?:(?:https?:)?//)?[^/\\?#@]*@", url, re.IGNORECASE) is not None


def origin_of(address: str) -> Origin:
    parts = urlsplit(address)
    return (parts.hostname or "").rstrip("."), parts.port or PORTS[parts.scheme]


def typed_origins(typed: Iterable[str]) -> frozenset[Origin]:
    """An address that was typed with no scheme stands for both."""
    origins = set()
    for url in map(str.strip, typed):
        for each in [url] if _SCHEME.match(url) else [f"{scheme}://{url.removeprefix('//')}" for scheme in PORTS]:
            try:
                origins.add(origin_of(web_address(each)))
            except NoPage:  # Fetching it says why.
                continue
    return frozenset(origins)


def as_ip(host: str) -> IPv4Address | IPv6Address | None:
    """Read a host as a number, in any form that a resolver takes: 127.1, 0x7f000001 and 2130706433 are all one."""
    try:
        return ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv4Address):
        return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)
    inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    return is_public(inner) if inner else ip.is_global and ip in _GLOBAL_IPV6


def looks_private(host: str) -> bool:
    """Whether a host is private on the face of it, with no look-up."""
    if ip := as_ip(host):
        return not is_public(ip)
    return "." not in host or ":" in host or host.endswith(_LOCAL_ENDINGS)


def is_loopback(host: str) -> bool:
    ip = as_ip(host)
    return ip.is_loopback if ip else f".{host}".endswith(".localhost")


def refusal() -> NoPage:
    return NoPage("a private address, which is fetched only with --allow-private", setback="private")


def addresses_of(host: str, *, public_only: bool) -> list[str]:
    """Look a host up. The caller connects to these very addresses, so a second look-up cannot give others."""
    if host.endswith(".invalid"):  # Reserved, so that it never exists.
        raise NoPage("no such host", status="dead")
    try:
        found = _look_up(host)
    except socket.gaierror as error:
        if error.errno in (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", None)) and _names_resolve():
            raise NoPage("no such host", status="dead") from None
        raise NoPage("its name could not be looked up; is the network down?", setback="transient") from None
    if public_only and not all(is_public(ip_address(address)) for address in found):
        raise refusal()
    return found


def check_for_proxy(host: str) -> None:
    """A proxy makes its own look-up, so ours can only refuse. Behind one, public names often do not resolve at all."""
    try:
        found = [] if host.endswith(".invalid") else _look_up(host)
    except socket.gaierror:
        return
    if not all(is_public(ip_address(address)) for address in found):
        raise refusal()


def _look_up(host: str) -> list[str]:
    return list(dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def _names_resolve() -> bool:
    """With no network, some systems say of every name that it does not exist."""
    try:
        return bool(_look_up(ALWAYS_THERE))
    except socket.gaierror:
        return False

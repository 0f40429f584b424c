import gzip
import io
import itertools
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.run.pages import Download, Fetcher, guard, wire
from bench.run.pages.download import NoPage
from bench.run.pages.reading import MOST_CHARS, read
from tests.support.server import Response, Wire, in_turn
from tests.support.web import html, moved, site

PROSE = "<p>" + "Teams choose a tool by its price and by its support. " * 40 + "</p>"
LOGIN_BOX = "<form><label>Email</label><input><input type=password><button>Log in</button></form>"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve. No look-up and no proxy leaves the test."""
    known, real = {"127.0.0.1": ["127.0.0.1"]}, socket.getaddrinfo

    def look_up(host, port, *args, **options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [each for address in known[host] for each in real(address, port, *args, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(wire, "proxies_for", lambda url: {})
    return known


def read_html(markup, address="https://a.example/p"):
    return read(Download(status="ok", content_type="text/html", body=markup.encode(), final_url=address))


def paths(server):
    return [seen.path for seen in server.seen]


def test_address_rules():
    private = """127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1
        100.64.0.1 224.0.0.1 [::1] [::] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [fd00::1]
        [fe80::1%25eth0] [fec0::1] [ff02::1] localhost LOCALHOST. a.localhost wiki printer.local db.internal
        a.example@10.0.0.1 10.0.0.1\\@a.example %31%30.0.0.1""".split()  # noqa: SIM905
    public = ["8.8.8.8", "172.32.0.1", "[2606:4700::1]", "[::ffff:8.8.8.8]", "localhost.a.example", "bücher.example"]
    found = [
        host
        for host in private + public
        if guard.looks_private(guard.origin_of(guard.web_address(f"http://{host}/"))[0])
    ]
    assert found == private
    for url in ("file:///a", "ftp://a.example", "javascript:a()", "http://", "http://[a", "http://a.example:99999"):
        with pytest.raises(NoPage):
            guard.web_address(url)
    assert guard.typed_origins(["A.example", "http://b.example:81/x"]) == {
        ("a.example", 80),
        ("a.example", 443),
        ("b.example", 81),
    }


def test_a_private_server_is_reached_only_if_typed_or_allowed(user, tmp_path, names):
    other = user.serve(site({"/": html("Internal.")}))
    typed = user.serve(site({"/": html("Ours."), "/out": moved(other.url), "/robots.txt": moved(other.url)}))
    names["a.example"] = ["127.0.0.1"]
    named = other.url.replace("127.0.0.1", "a.example")
    fetcher = Fetcher(tmp_path, typed=[typed.url])
    assert fetcher.fetch(typed.url).text == "Ours."
    for url in (other.url, named, f"{typed.url}/out"):
        assert (fetcher.fetch(url).status, fetcher.fetch(url).setback) == ("unreadable", "private")
    assert not other.seen
    assert Fetcher(tmp_path, allow_private=True).fetch(named).text == "Internal."
    assert Fetcher(tmp_path).fetch(named).setback == "private"  # Nor does the cache give it away.
    assert "password" in Fetcher(tmp_path, allow_private=True).fetch(other.url.replace("//", "//me:pw@")).reason


def test_the_connection_goes_to_the_address_that_was_checked(user, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(guard, "addresses_of", lambda host, public_only: ["127.0.0.1"])  # No second look-up can work.
    monkeypatch.setattr("bench.run.pages.fetcher.GAP", 0)
    server, fetcher = user.serve(site({"/": html("Hello.")}), context), Fetcher(tmp_path)
    assert fetcher.fetch(server.url.replace("127.0.0.1", "a.example")).text == "Hello."
    assert "certificate" in fetcher.fetch(server.url.replace("127.0.0.1", "b.example")).reason


def test_a_proxy_is_asked_for_public_hosts_only_and_each_is_paced(user, tmp_path, monkeypatch, names):
    proxy, waits = (
        user.serve(site({"/": html("Hello."), "/robots.txt": Response(b"User-agent: *\nCrawl-delay: 9999")})),
        [],
    )
    monkeypatch.setattr(wire, "proxies_for", lambda url: {"http": proxy.url})
    monkeypatch.setattr("bench.run.pages.fetcher.pause", lambda seconds, stop: waits.append(seconds))
    names["inside.example"] = ["127.0.0.1"]
    fetcher = Fetcher(tmp_path)
    assert fetcher.download("http://a.example/").status == "ok"
    assert waits[0] == 0 and 0.5 < waits[1] <= 10
    assert {fetcher.fetch(url).setback for url in ("http://inside.example/", proxy.url)} == {"private"}
    assert {seen.headers["host"] for seen in proxy.seen} == {"a.example"}


def test_a_host_is_dead_only_if_other_names_resolve(tmp_path, names, monkeypatch):
    monkeypatch.setattr("bench.run.pages.fetcher.GAP", 0)
    assert Fetcher(tmp_path).fetch("https://gone.example/").setback == "transient"
    names[guard.ALWAYS_THERE] = ["127.0.0.1"]
    page = Fetcher(tmp_path).fetch("https://gone.example/")
    assert (page.status, page.reason) == ("dead", "no such host")


def test_statuses_limits_and_manners(user, tmp_path):
    endless = Wire(itertools.chain([b"HTTP/1.1 200 OK\r\n\r\n"], itertools.repeat(b"a" * 2**16)))
    pages = {
        "/robots.txt": Response(b"User-agent: askbench\nDisallow: /secret", 200, {"Content-Type": "text/plain"}),
        "/cookie": Response(b"", 302, {"Location": "/ok", "Set-Cookie": "a=b"}),
        "/ok": html("Fine."),
        "/long": Response(b"a" * (MOST_CHARS + 1), 200, {"Content-Type": "text/plain"}),
        "/410": html("", 410),
        "/403": html("", 403),
        "/loop": moved("/loop"),
        "/to-secret": moved("/secret"),
        "/to-file": moved("file:///a"),
        "/bomb": Response(gzip.compress(b" " * 11 * 2**20, 1), 200, {"Content-Encoding": "gzip"}),
        "/endless": endless,
        "/cut": Wire([b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nHalf"]),
        "/image": Response(b"\x89PNG", 200, {"Content-Type": "image/png"}),
        "/broken.pdf": Response(b"%PDF-1.4 no more", 200, {"Content-Type": "application/pdf"}),
    }
    server, fetcher = user.serve(site(pages)), Fetcher(tmp_path, allow_private=True)
    asked = [*list(pages)[1:], "/404"]
    with ThreadPoolExecutor(4) as pool:
        found = dict(zip(asked, pool.map(fetcher.fetch, [server.url + path for path in asked]), strict=True))
    assert {path: page.reason for path, page in found.items() if page.status == "unreadable"} == {
        "/403": "blocked: HTTP 403",
        "/loop": "more than 10 redirects",
        "/to-secret": "robots.txt forbids it",
        "/to-file": "not an http or https address",
        "/bomb": "too large: over 10 MB",
        "/endless": "too large: over 10 MB",
        "/cut": "the connection failed",
        "/image": "a type of file that is not read: image/png",
        "/broken.pdf": "its content could not be parsed",
    }
    assert [path for path, page in found.items() if page.status == "dead"] == ["/410", "/404"]
    assert (found["/cookie"].text, found["/cookie"].final_url) == ("Fine.", f"{server.url}/ok")
    assert (len(found["/long"].text), found["/long"].truncated) == (MOST_CHARS, True)
    assert paths(server).count("/robots.txt") == 1 and "/secret" not in paths(server)
    for seen in server.seen:
        assert seen.headers["user-agent"].startswith("askbench/") and "cookie" not in seen.headers


def test_a_page_that_drips_is_given_up(user, tmp_path):
    def drip(start):
        yield start
        while not server.closing.wait(0.02):
            yield b"a"

    head = b"HTTP/1.1 200 OK\r\n"
    server = user.serve(site({"/head": Wire(drip(head + b"X: ")), "/body": Wire(drip(head + b"\r\n"))}))
    for path in ("/head", "/body"):
        assert "in time" in Fetcher(tmp_path, allow_private=True, timeout=0.2).fetch(server.url + path).reason


def test_only_a_lasting_reply_is_cached(user, tmp_path):
    robots, page = in_turn(html("", 503), html("", 404)), in_turn(html("", 429), html("One."), html("Two."))
    server = user.serve(site({"/robots.txt": robots, "/": page}))

    def fetch(**options):
        found = Fetcher(tmp_path, allow_private=True, **options).fetch(server.url)
        return found.text or found.setback

    assert [fetch(offline=True), fetch(), fetch(), fetch()] == ["offline", "transient", "transient", "One."]
    assert [fetch(), fetch(offline=True, max_age=0), fetch(max_age=0)] == ["One.", "One.", "Two."]


def test_the_text_keeps_all_that_could_name_a_brand():
    title, text = read_html(
        f"""<title>Best\n tools</title><nav><a href=/>Menu</a></nav><script>Code</script><article>{PROSE}
        <h2>Alpha</h2><ul><li><a href=/b>Beta</a><li>Gam<b>ma</b></ul><table><tr><td>Delta<td>$5</table>
        <img alt=Epsilon></article><aside>Zeta</aside><div id=comments><p>Eta</div><footer>Legal</footer>"""
    )
    assert title == "Best tools"
    assert text.split("\n")[1:] == ["Alpha", "Beta", "Gamma", "Delta | $5", "Epsilon Zeta", "Eta"]


def test_walls_are_unreadable_and_their_near_misses_are_not():
    walls = {
        "<title>Just a moment...</title><p>a.example": "challenge",
        "<p>Please verify you are a human to go on.": "challenge",
        f"<title>Sign in | Acme</title><p>Welcome back. New here? Create an account.{LOGIN_BOX}": "login",
        LOGIN_BOX: "login",
        "<h1>Members</h1><p>You must be logged in to view this page.": "login",
        "<div id=root></div><script src=a.js></script>": "script",
        "<noscript>You need to enable JavaScript to run this app.</noscript><script src=a.js></script>": "script",
        "<nav><a href=/>Home</a></nav><p>Loading...</p><script src=a.js></script>": "script",
        "<title>404 Not Found</title><p>Sorry.": "not found",
        "": "no text",
    }
    for markup, reason in walls.items():
        with pytest.raises(NoPage, match=reason):
            read_html(markup)
    for markup in (
        "<p>Acme costs $5.</p><script src=a.js></script>",
        "<title>What a captcha is</title><p>A captcha asks you to verify you are human. Acme sells one.",
        f"<title>Access denied</title><p>Verify you are human, it says. Acme can help.{PROSE}",
        f"<h1>Prices</h1><p>Acme costs $5 a month for each seat.{LOGIN_BOX}",
        f"<form><h1>Review</h1>{PROSE}Acme<input type=password></form>",
        "<p>Acme costs $5 a month for each seat.<noscript>Please enable JavaScript to see comments.</noscript>",
        f"<body><script src=a.js></script><noscript>{PROSE}Acme</noscript>",
        f"<nav><a href=/>Home</a>{PROSE}Acme",
        '<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html><html><body><p>Acme</p></body></html>',
    ):
        assert "Acme" in read_html(markup)[1]


def test_charsets_and_pdf():
    from matplotlib.figure import Figure

    for header, markup, charset in [
        ("text/html; charset=iso-8859-1", "Café “A”", "utf-8"),
        ("text/html; charset=iso-8859-1", "Café “A”", "cp1252"),
        ("text/html", "<meta charset=shift_jis>東京", "cp932"),
        ("text/html; charset=nonsense", "<meta charset=windows-1251>Москва", "cp1251"),
        ("text/html", "Café", "utf-16"),
    ]:
        assert Download(status="ok", content_type=header, body=markup.encode(charset)).html == markup
    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0, "Acme")
    figure.savefig(file, format="pdf", metadata={"Title": "Prices"})
    assert read(Download(status="ok", body=file.getvalue())) == ("Prices", "Acme")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["http://", "[", "]", ":", "@", "%", ".", "a", "0", "\\", "\0", "é", "\ud800", "/"])))
def test_any_address_is_normalised_or_refused(pieces):
    try:
        address = guard.web_address("".join(pieces))
    except NoPage:
        return
    assert address.startswith(("http://", "https://")) and not guard.has_password(address)
    guard.looks_private(guard.origin_of(address)[0])

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.made_up import made_up_run
from tests.support.needs import lacking
from tests.support.user import User

HOSTILE = (
    " </script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"> | "
    "[a](javascript:document.title='run') ![b](https://far.example/i.png) " + "unbroken" * 12
)
MANY = [f"provider_{n}" for n in range(22)] + ["broken", "org/model:8b", "a_very_long_name_" * 4]


@pytest.fixture(scope="session")
def publisher(tmp_path_factory):
    """A user with three sites: repo (all three jobs), wide (25 providers) and hostile."""
    user = User(tmp_path_factory.mktemp("publisher"))
    two = ["alpha", "beta"]
    made_up_run(user.home / "before", "accuracy", [*two, "broken"], 60, period="2025-12-01")
    made_up_run(user.home / "accuracy", "accuracy", [*two, "broken"], 60, repeats=2, failing=0.02)
    made_up_run(user.home / "earlier", "visibility", two, 9, repeats=2, period="2025-12-01")
    made_up_run(user.home / "visibility", "visibility", two, 9, repeats=2, failing=0.1)
    made_up_run(user.home / "quality", "quality", [*two, "gamma"], 8, repeats=2, failing=0.02)
    made_up_run(user.home / "many", "accuracy", MANY, 6)
    made_up_run(user.home / "nasty", "visibility", ["<b>x</b>", "broken"], 3, text=HOSTILE)
    user("render before earlier accuracy visibility quality --out repo")
    user("render many --out wide")
    user("render nasty --out hostile --title", HOSTILE, "--about", HOSTILE)
    user("report before accuracy visibility --out client.html")
    yield user
    user.close()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None) or lacking("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def served(publisher):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=publisher.home))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


@pytest.fixture
def visit(browser, publisher, served):
    """Opens a page from disk, or over HTTP. Whatever a test does there must log no error and ask for nothing else."""
    troubles, pages = [], []

    def open_page(path, *, over_http=False, **options):
        root = served if over_http else publisher.home.as_uri()
        site = f"{root}/{path.split('/')[0]}"
        page = browser.new_page(**options)
        page.set_default_timeout(10_000)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.route(
            lambda url: not url.startswith(site), lambda route: troubles.append(route.request.url) or route.abort()
        )
        page.goto(f"{root}/{path}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert troubles == []

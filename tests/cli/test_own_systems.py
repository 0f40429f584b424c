"""askbench.yaml, and a company's own network."""

import ssl

import pytest
import trustme

from tests.support import world
from tests.support.server import Response
from tests.support.user import key_of

pytestmark = pytest.mark.heavy

ENDPOINT = """
providers:
  org/rag:8b:
    url: URL/ask
    headers: {Authorization: "Bearer ${RAG_KEY}", X-Tenant: blue}
    params: {sig: "${RAG_SIGNATURE}", v: 2}
    body: {query: "{question}", options: {k: 3}}
    answer: data.text
    sources: "data.hits[].{url: link, title: name}"
    price: 0.002
"""
FUNCTIONS = """
def answer(question):
    with open("calls.txt", "a") as calls:
        calls.write("x")
    if "town 1" in question:
        raise KeyError("no such town")
    return {"answer": "It is K0.", "sources": ["https://a.example/"]}

def search(question):
    return {"sources": [{"url": "wiki/0", "text": "The code of town 0 is K0."}]}

def odd(question):
    return "K0"
"""


def test_a_variant_changes_a_presets_parameters_and_a_price_can_be_ones_own(user, tavily):
    user.towns(1)
    user.write(
        "askbench.yaml",
        "providers:\n  top3: {like: tavily_basic, settings: {max_results: 3}}\nprices: {tavily.credit: 0.005}",
    )
    assert "This is tavily_basic with max_results 3." in user("run towns.csv --providers top3 --out r").out
    assert tavily.seen[0].body.items() >= {"max_results": 3, "search_depth": "basic"}.items()
    assert user.answers()[0]["cost_usd"] == 0.005
    user.write("askbench.yaml", user.read("askbench.yaml").replace(": 3", ": 4"))
    assert "the max_results of top3" in user("run towns.csv --out r", code=2).err


def test_an_endpoint_gets_the_question_as_data_and_its_secrets_are_kept_nowhere(user):
    question = 'Is "${RAG_KEY}" \\ in town 0?'
    user.write("q.yaml", f"- {{question: '{question}', answer: K0}}")
    rag = user.serve(
        lambda seen: {"data": {"text": f"K0 {seen.query['sig']}", "hits": [{"link": "https://a.example/"}]}}
    )
    user.write("askbench.yaml", ENDPOINT.replace("URL", rag.url))
    assert "RAG_KEY and RAG_SIGNATURE" in user("run q.yaml --providers org/rag:8b --out r", code=2).err
    user.env |= {"RAG_KEY": "first-secret-123", "RAG_SIGNATURE": "second-secret-456"}
    user("run q.yaml --providers org/rag:8b --out r")
    [seen], [answer] = rag.seen, user.answers()
    assert (seen.method, seen.path, seen.query) == ("POST", "/ask", {"sig": "second-secret-456", "v": "2"})
    assert (seen.headers["authorization"], seen.headers["x-tenant"]) == ("Bearer first-secret-123", "blue")
    assert seen.body == {"query": question, "options": {"k": 3}}
    assert (answer["answer"], answer["sources"][0]["url"], answer["cost_usd"]) == (
        "K0 [key]",
        "https://a.example/",
        0.002,
    )
    user("render r")
    assert b"-secret-" not in b"".join(user.files(".").values())
    user.write("askbench.yaml", user.read("askbench.yaml").replace("blue", "green"))
    assert "the headers of org/rag:8b" in user("run q.yaml --out r", code=2).err
    assert "blue" not in user.read("r/run.json")


@pytest.mark.parametrize(("reply", "counts"), [({"hits": []}, (0, 1, 0, 0)), ({"error": "down"}, (None, 0, 1, 0))])
def test_a_search_endpoint_that_finds_nothing_is_told_from_one_that_is_broken(user, reply, counts):
    user.towns(1)
    site = user.serve(lambda seen: reply)
    user.write("askbench.yaml", f"providers:\n  site: {{url: '{site.url}/s?q={{question}}', sources: hits}}")
    user.start("run towns.csv --providers site --out r").wait()
    assert (site.seen[0].method, site.seen[0].query) == ("GET", {"q": world.question(0)})
    assert user.summary().counts() == counts and user.summary().value("cost_per_1000_usd") is None


def test_a_function_is_timed_and_cached_and_its_exception_is_an_error(user):
    user.towns(2)
    user.write("mine.py", FUNCTIONS)
    user.write("askbench.yaml", "providers:\n  f: {python: 'mine:answer'}\n  s: {python: 'mine:search', price: 0}")
    user("check towns.csv --providers f")
    assert not (user.home / "calls.txt").exists()
    user("run towns.csv --providers f s --out r")
    assert "| f (answer) |" in user.read("r/report.md") and "| s (search) |" in user.read("r/report.md")
    summary = user.summary()
    assert (summary.counts("accuracy", "f"), summary.counts("accuracy", "s")) == ((1, 1, 1, 0), (0.5, 2, 0, 0))
    assert [a["error"]["message"] for a in user.answers() if a["error"]] == ["KeyError: 'no such town'"]
    assert summary.value("latency_p50_ms", "f") > 0
    user("run towns.csv --providers f --out again")
    assert user.read("calls.txt") == "xxx"


def test_a_function_that_returns_something_else_is_an_error(user):
    user.towns(1)
    user.write("mine.py", FUNCTIONS)
    user.write("askbench.yaml", "providers:\n  f: {python: 'mine:odd'}")
    assert "must return a dict" in user("run towns.csv --providers f --out r", code=1).err


def test_a_compatible_server_gets_nothing_of_openais(user, tavily, openai):
    user.towns(1)
    ollama = user.serve(world.model)
    user.write(
        "askbench.yaml", f"servers:\n  ollama: {{url: '{ollama.url}/v1', price_per_million: {{input: 1, output: 2}}}}"
    )
    user.env |= {"OPENAI_ORG_ID": "org-private", "OPENAI_CUSTOM_HEADERS": "X-Gateway: private\nAuthorization: private"}
    user("run towns.csv --providers tavily_basic --reader ollama:llama3:8b --judge ollama:gpt-5.4-mini --out r")
    assert [seen.body["model"] for seen in ollama.seen] == ["llama3:8b", "gpt-5.4-mini"] and openai.seen == []
    assert not any(word in str(ollama.seen) for word in ("private", key_of("openai")))
    assert user.lines("r/verdicts.jsonl")[0]["cost_usd"] == 0.0012


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("p: {like: tavily_basik}", "Did you mean 'tavily_basic'?"),
        ("p: {like: tavily_basic, setings: {}}", "Did you mean 'settings'?"),
        ("tavily: {like: tavily_basic}", "is taken"),
        ("p: {python: 'nowhere:f'}", "No module named 'nowhere'"),
        ("p: {url: 'ftp://a.example/{question}', answer: a}", "http or https"),
        ("p: {url: 'http://a.example/', answer: a}", "sent nowhere"),
        ("p: {url: 'http://a.example/{question}', answer: 'a['}", "not JMESPath"),
        ("p: {url: 'http://a.example/{question}', answer: a, headers: {X-API-Key: abc}}", "looks like a secret"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(user, entry, message):
    user.towns(1)
    user.write("askbench.yaml", f"providers:\n  {entry}\n")
    error = user("check towns.csv --providers p", code=2).err
    assert "askbench.yaml:2" in error and message in error


def test_proxies_are_obeyed_by_requests_and_the_sdks_alike(user, tavily, openai):
    user.towns(1)
    proxy = user.serve(lambda seen: (world.right if seen.path == "/search" else world.model)(seen))
    user.env["http_proxy"] = proxy.url
    user("run towns.csv --providers tavily_basic --out r")
    assert (len(proxy.seen), tavily.seen, openai.seen) == (3, [], [])
    user.env["no_proxy"] = "127.0.0.1"
    user("cache clear --all")
    user("run towns.csv --providers tavily_basic --out direct")
    assert (len(proxy.seen), len(tavily.seen), len(openai.seen)) == (3, 1, 2)


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_companys_certificates_are_trusted_by_both_and_https_proxy_is_used(user, variable):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    user.vendor("tavily", world.right, tls), user.vendor("openai", world.model, tls)
    user.towns(1)
    command = "run towns.csv --providers tavily_basic --retries 0 --out r"
    assert "CERTIFICATE_VERIFY_FAILED" in user(command, code=1).err
    authority.cert_pem.write_to_path(user.home / "company.pem")
    user.env[variable] = str(user.home / "company.pem")
    user(command)
    proxy = user.serve(lambda seen: Response(b"", 403))
    user.env["https_proxy"] = proxy.url
    user("run towns.csv --providers tavily_basic tavily_advanced --reader openai:other --retries 0 --out p", code=1)
    assert [seen.method for seen in proxy.seen] == ["CONNECT"] * 2


@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        ({"hits": [{"link": "https://a.example/", "content": "The code of town 0 is K0."}]}, (1, 1, 0, 0)),
        ({"hits": ["The code of town 0 is K0."]}, (1, 1, 0, 0)),
        ({"hits": [{"url": "https://a.example/", "passage": "The code of town 0 is K0."}]}, (None, 0, 1, 0)),
        ({"hits": [], "error": "the index is down"}, (None, 0, 1, 0)),
    ],
)
def test_an_endpoints_own_shape_or_error_never_passes_for_a_miss(user, reply, counts):
    user.towns(1)
    site = user.serve(lambda seen: reply)
    user.write("askbench.yaml", f"providers:\n  site: {{url: '{site.url}/s?q={{question}}', sources: hits}}")
    user.start("run towns.csv --providers site --out r").wait()
    assert user.summary().counts() == counts


def test_what_a_function_prints_stays_out_of_the_results(user):
    user.towns(1)
    user.write("loud.py", "def ask(question):\n    print('chatter')\n    return {'answer': 'K0'}")
    user.write("askbench.yaml", "providers:\n  f: {python: 'loud:ask'}")
    result = user("run towns.csv --providers f --out r")
    assert "chatter" in result.err and "chatter" not in result.out


def test_a_searching_function_alone_is_scored_on_what_it_retrieved(user):
    user.towns(2)
    user.write("mine.py", FUNCTIONS)
    user.write("askbench.yaml", "providers:\n  s: {python: 'mine:search'}")
    assert "s scores 50%" in user("run towns.csv --providers s --reader none --out r").out


def test_an_async_function_is_awaited(user):
    user.towns(2)
    user.write("mine.py", "import asyncio\nasync def ask(q):\n    await asyncio.sleep(0)\n    return {'answer': 'K0'}")
    user.write("askbench.yaml", "providers:\n  f: {python: 'mine:ask'}")
    user("run towns.csv --providers f --out r")
    assert user.summary().counts() == (0.5, 2, 0, 0)


def test_check_warns_of_settings_that_a_vendor_would_pass_over(user):
    user.towns(1)
    variants = {
        "tavily_basic, settings: {max_result: 3}": "Did you mean 'max_results'?",
        "tavily_basic, settings: {max_results: [3, 5]}": "'max_results' is one number in tavily_basic",
        "tavily_basic, settings: {top_k: 3}": "no setting 'top_k'",
        "exa_search_with_text, settings: {num_results: 3}": "Did you mean 'numResults'?",
        "exa_search_with_text, settings: {contents: {text: {maxCharacter: 3}}}": "Did you mean 'maxCharacters'?",
        "exa_search_with_text, settings: {contents: {text: true}}": "",
        "brave_search, settings: {count: 5, freshness: pw}": "",
        "tavily, settings: {include_answer: advanced, include_domains: [a.example], max_results: null}": "",
    }
    user.write("askbench.yaml", "providers:\n" + "".join(f"  p{n}: {{like: {v}}}\n" for n, v in enumerate(variants)))
    said = user("check towns.csv --providers p0").err.splitlines()
    for number, warning in enumerate(variants.values(), 2):
        about_it = [line for line in said if f"askbench.yaml:{number}:" in line]
        assert [warning in line for line in about_it] == ([True] if warning else [])

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.errors import UserError
from bench.run.providers import local
from bench.run.providers.preset import Workspace
from bench.run.transport.faults import Fault

PRESETS = {preset.name: preset for preset in local.PRESETS}
PAGES = {
    "refunds": "We refund invoices within thirty days.",
    "shipping": "Parcels leave the warehouse on Mondays.",
    "cafe": "Le café de Zürich\0 \ud800 ferme tôt.",
    "tokyo": "東京は日本の首都です。",
    "band": "The Who played near here.",
}


class Calls:
    def __init__(self):
        self.identities = []

    def compute(self, identity, work):
        self.identities.append(json.dumps(identity))
        return json.loads(json.dumps(work()))


def workspace(folder, pages=PAGES, titles=None):
    rows = ({"url": url, "title": (titles or {}).get(url), "text": text} for url, text in pages.items())
    folder.mkdir(exist_ok=True)
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return Workspace(folder / "cache", folder / "corpus.jsonl")


def prepared(place, name="local"):
    return PRESETS[name].prepare(PRESETS[name], place)


def sources(preset, question):
    return preset.ask(question, preset.settings, Calls()).sources


def urls(preset, question):
    return [source.url for source in sources(preset, question)]


def indexes(place):
    return sorted((place.cache_dir / "index").iterdir())


@pytest.fixture(scope="module")
def presets(tmp_path_factory):
    place = workspace(tmp_path_factory.mktemp("local"))
    return [prepared(place, name) for name in PRESETS if name != "local_titles"]


@pytest.mark.parametrize(
    ("question", "finders"),
    [
        ("When do you refund invoices?", {"local", "local_exact", "local_trigram", "local_all_terms"}),
        ("refunding", {"local", "local_trigram", "local_all_terms"}),
        ("refund policy", {"local", "local_exact", "local_trigram"}),
        ("invoyces", {"local_trigram"}),
    ],
)
def test_the_presets_really_differ(presets, question, finders):
    assert {preset.name for preset in presets if "refunds" in urls(preset, question)} == finders


@pytest.mark.parametrize(
    ("question", "url"),
    [
        ('"refund* AND -invoices: (^thirty OR', "refunds"),
        ("NEAR", "band"),
        ("the who", "band"),
        ("ZURICH cafe\u0301", "cafe"),
        ("日本の首都", "tokyo"),
    ],
)
def test_a_question_is_only_ever_text(presets, question, url):
    assert [urls(preset, question)[0] for preset in presets] == [url] * 4


@pytest.mark.parametrize("question", ["qqq", "", '?! "" *'])
def test_finding_nothing_is_a_miss_and_not_an_error(presets, question):
    assert [sources(preset, question) for preset in presets] == [()] * 4


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text() | st.sampled_from(['"', "*", ":", " NOT ", "NEAR(", "\0", "\ud800"])).map("".join))
@example(" ".join(f"w{number}" for number in range(500)))
def test_any_question_searches_without_error(presets, question):
    for preset in presets:
        assert set(urls(preset, question)) <= set(PAGES)


def test_a_long_document_is_one_source_holding_the_part_that_matched(tmp_path):
    filler = "The harbour is quiet today.\n\n" * 200
    place = workspace(tmp_path, {"long": f"{filler}The harbour lighthouse is red.\n\n{filler}"})
    (source,) = sources(prepared(place), "harbour lighthouse")
    assert "lighthouse is red" in source.text
    assert len(source.text) <= 1500


def test_a_word_in_the_title_counts_for_more(tmp_path):
    place = workspace(tmp_path, {"a": "tax", "b": "other"}, titles={"a": "other", "b": "tax"})
    assert urls(prepared(place), "tax") == ["b", "a"]


def test_ties_give_the_first_five_in_corpus_order_on_every_thread(tmp_path):
    preset = prepared(workspace(tmp_path, dict.fromkeys("gfedcba", "Same words.")))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(urls, [preset] * 32, ["words"] * 32)) == [list("gfedc")] * 32


def test_settings_name_the_corpus_by_content_and_not_by_place(tmp_path):
    here, there = (prepared(workspace(tmp_path / name)) for name in ("here", "there"))
    assert here.settings == there.settings
    assert not here.paid


def test_a_changed_corpus_gets_a_new_index_and_replays_no_old_search(tmp_path):
    before = prepared(workspace(tmp_path))
    after = prepared(workspace(tmp_path, {"new": "No refund."}))
    assert before.settings["corpus"] != after.settings["corpus"]
    assert urls(after, "refund") == ["new"]
    calls = Calls()
    for preset in (before, after):
        preset.ask("refund", preset.settings, calls)
    assert len(set(calls.identities)) == 2


def test_no_preset_replays_the_search_of_another(presets):
    calls = Calls()
    for preset in presets:
        preset.ask("refund", preset.settings, calls)
    assert len(set(calls.identities)) == 4


def test_an_index_is_built_once(tmp_path):
    place = workspace(tmp_path)
    prepared(place)
    (index,) = indexes(place)
    built = index.stat().st_mtime_ns
    prepared(place, "local_all_terms")
    assert (indexes(place), index.stat().st_mtime_ns) == ([index], built)


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_damaged_index_is_an_error_until_the_next_run_rebuilds_it(tmp_path, kept):
    place = workspace(tmp_path)
    preset = prepared(place)
    (index,) = indexes(place)
    index.write_bytes(index.read_bytes()[:kept])
    with pytest.raises(Fault, match="index"):
        urls(preset, "refund")
    assert urls(prepared(place), "refund") == ["refunds"]


def test_without_a_corpus_the_error_names_the_option(tmp_path):
    with pytest.raises(UserError, match="--corpus"):
        prepared(Workspace(tmp_path))


def test_a_tokenizer_that_sqlite_lacks_is_explained(tmp_path):
    preset = replace(PRESETS["local"], settings={"tokenizer": "absent"})
    with pytest.raises(UserError, match="needs FTS5 with the 'absent' tokenizer"):
        preset.prepare(preset, workspace(tmp_path))


def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    place = workspace(tmp_path)
    place.cache_dir.touch()
    with pytest.raises(UserError, match="ASKBENCH_CACHE_DIR"):
        prepared(place)


def test_a_search_of_titles_ignores_the_text_and_gives_the_first_passage(tmp_path):
    pages = {"long": "The start. " + "Filler here. " * 200, "other": "We refund invoices."}
    place = workspace(tmp_path, pages, titles={"long": "Refunds", "other": "Billing"})
    [found] = sources(prepared(place, "local_titles"), "refunding")
    assert found.url == "long" and found.text.startswith("The start.")
    assert set(urls(prepared(place), "refunding")) == {"long", "other"}

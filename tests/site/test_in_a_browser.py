"""The site in real Chromium."""

import json
import re

import pytest

from tests.support.made_up import made_up_run

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("browser")]

JOBS = ("accuracy", "quality", "visibility")
PAGES = [
    *(f"repo/{name}.html" for name in ("index", "set-accuracy", "set-quality", "set-visibility", "method")),
    *(f"repo/set-{name}.html" for name in ("accuracy-history", "accuracy-costs", "visibility-sources")),
    *("repo/answers/quality-1.html", "wide/index.html", "wide/set-accuracy-trade-offs.html"),
    *("hostile/index.html", "hostile/answers/visibility-1.html", "client.html"),
]
LEADERBOARD = "#accuracy-accuracy table"
# Whatever a phone would cut off or make too small to read: a chart, a chart's text, or a tab.
MISFITS = """() => [...document.querySelectorAll("figure svg, figure svg text, header nav a")].filter((each) => {
  const box = each.getBoundingClientRect();
  return box.width && (box.left < 0 || box.right > innerWidth || (each.tagName === "text" && box.height < 12));
}).map((each) => each.outerHTML.slice(0, 80))"""


def names(table):
    return [cell.split()[0] for cell in table.locator("tbody th").all_inner_texts()]


@pytest.mark.parametrize(("at", "path"), list(enumerate(PAGES)))
def test_a_page_fits_a_phone_and_has_no_serious_barrier(visit, at, path):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(path, viewport={"width": 360, "height": 700}, color_scheme=("light", "dark")[at % 2])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360 and page.evaluate(MISFITS) == []
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []


def test_the_numbers_are_there_without_the_script(visit, publisher):
    page = visit("repo/set-accuracy.html", java_script_enabled=False)
    accuracy = publisher.summary("accuracy").value("accuracy", "alpha")
    assert f"{accuracy:.0%}" in page.locator(LEADERBOARD).inner_text()
    assert page.locator(".sliders:visible").count() == 0


def test_tables_sort_by_keyboard_and_what_has_no_value_stays_last(visit):
    table = visit("repo/set-accuracy.html").locator(LEADERBOARD)
    best_first = names(table)
    header = table.locator("th", has_text="Accuracy")
    header.get_by_role("button").press("Enter")
    assert names(table) == best_first and header.get_attribute("aria-sort") == "descending"
    header.get_by_role("button").press("Enter")
    assert names(table) == [best_first[1], best_first[0], "broken"]


def test_a_phone_is_told_of_the_columns_that_it_has_no_room_for(visit):
    page = visit("repo/set-accuracy.html", viewport={"width": 360, "height": 700})
    page.locator("#accuracy-accuracy").get_by_text(re.compile(r"Scroll sideways for \d more columns")).wait_for()
    page.set_viewport_size({"width": 1280, "height": 700})
    page.locator(".sideways").first.wait_for(state="hidden")


@pytest.mark.parametrize("path", ["wide/index.html", *(f"repo/set-{job}.html" for job in JOBS)])
def test_an_overview_is_short_and_no_two_providers_share_a_colour(visit, path):
    page = visit(path, viewport={"width": 1280, "height": 900})
    assert len(page.inner_text("body").split()) < 600 and page.evaluate("document.body.scrollHeight") <= 1800
    colours = page.locator("table:has(th.bars[data-metric]) .bar").evaluate_all(
        "bars => bars.map(bar => getComputedStyle(bar, '::before').backgroundColor)"
    )
    assert len(set(colours)) == len(colours) > 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("repo/index.html#accuracy-accuracy", "set-accuracy.html"),
        ("repo/index.html#quality", "set-quality.html"),
        ("repo/set-visibility.html#visibility-what-they-say-about-us", "set-visibility-claims.html"),
        ("wide/index.html#accuracy-failures", "set-accuracy-breakdown.html"),
    ],
)
def test_a_link_to_a_section_of_the_one_long_page_finds_the_page_that_has_it_now(visit, old, new):
    visit(old).wait_for_url(f"**/{new}#{old.partition('#')[2]}")


def weighed_alike(visit, publisher, run, site, weights):
    """Move the sliders, and check the table against a render with the weights that they offer."""
    page = visit(site)
    for name, weight in weights.items():
        page.locator(f"input[name={name}]").fill(weight)
    with page.expect_download() as download:
        page.get_by_text("Download these weights").click()
    download.value.save_as(publisher.home / "weights.yaml")
    publisher(f"render {run} --weights weights.yaml --format html --out reweighed")
    table, rendered = (each.locator("#quality-quality table") for each in (page, visit("reweighed/index.html")))
    assert names(table) == names(rendered)
    assert table.get_by_text("under 80% graded").count() == rendered.get_by_text("under 80% graded").count()
    means = [
        each.locator("td.bars").evaluate_all("cells => cells.map(c => +c.dataset.value)") for each in (table, rendered)
    ]
    assert means[0] == pytest.approx(means[1], abs=1e-4)
    return page, table


@pytest.mark.parametrize(
    "weights",
    [
        {"faithfulness": "0", "source_quality": "1", "response_quality": "0.85"},
        {"faithfulness": "0", "completeness": "0", "source_quality": "0"},
    ],
)
def test_the_sliders_agree_with_a_render_and_say_why_there_are_no_ranks(visit, publisher, weights):
    published = visit("repo/set-quality.html").locator("#quality-quality table").inner_text()
    page, table = weighed_alike(visit, publisher, "quality", "repo/set-quality.html", weights)
    assert "Ranks, intervals" in page.locator(".sliders [role=status]").inner_text()
    assert table.locator("td.bars small").count() == 0
    page.get_by_role("button", name="Reset").click()
    assert table.inner_text() == published


def test_weights_can_put_first_one_who_had_no_score_but_never_one_who_fails_too_often(visit, publisher):
    folder = made_up_run(publisher.home / "shaky", "quality", ["alpha", "beta", "gamma"], 20, unjudged=0)
    answers, verdicts = publisher.answers("shaky"), publisher.lines("shaky/verdicts.jsonl")
    for line in [each for each in answers if each["provider"] == "gamma"][:3]:
        line["error"] = {"stage": "provider", "kind": "server", "message": ""}
    for line in verdicts:
        line["value"] = {"alpha": 5, "beta": 8, "gamma": 10}[line["provider"]]
        if (line["provider"], line["metric"]) == ("beta", "faithfulness"):
            line["grade"] = "not_applicable"
    for name, lines in (("answers", answers), ("verdicts", verdicts)):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    publisher("render shaky --format html --out weighed")
    assert names(visit("weighed/index.html").locator("#quality-quality table")) == ["alpha", "gamma", "beta"]
    _, table = weighed_alike(visit, publisher, "shaky", "weighed/index.html", {"faithfulness": "0"})
    assert names(table) == ["beta", "alpha", "gamma"] and table.get_by_text("too many errors").count() == 1


@pytest.mark.parametrize("path", ["wide/index.html", "wide/set-accuracy-trade-offs.html"])
def test_a_wide_table_fits_the_paper_with_its_names_whole(visit, path):
    page = visit(path, viewport={"width": 720, "height": 700})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 720  # A4, within its margins.
    lines = """names => names.map(name => {
      const range = document.createRange();
      range.selectNodeContents((name.querySelector("a") ?? name).firstChild);
      return range.getClientRects().length;
    })"""
    assert set(page.locator("tbody th").evaluate_all(lines)) == {1}


def test_hostile_text_is_shown_and_nothing_runs_or_loads(visit):
    for path in ("index.html", "method.html", "answers/visibility-1.html#q=script"):
        page = visit(f"hostile/{path}")
        assert page.title() != "run" and page.locator("main img, main script, a[href^=javascript]").count() == 0
        page.get_by_text("<img src=x").first.wait_for()


def test_a_control_character_in_a_name_breaks_neither_links_nor_sliders(visit, publisher):
    made_up_run(publisher.home / "odd", "quality", ["al\x1bpha", "beta"], 4)
    publisher("render odd --out controls")
    page = visit("controls/index.html")
    page.locator("input[name=faithfulness]").fill("0")
    page.locator("#quality-quality table").get_by_role("link", name="alpha").click()
    page.get_by_text("4 answers").wait_for()
    assert page.locator(".column h3").all_inner_texts() == ["alpha"] * 4

"""In real Chromium: every number opens the answers that it rests on, and the explorer finds and shows them."""

import json
import re

import pytest

from tests.support.rivals import settle_a_brand

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("browser")]

NUMBERS = """links => links.filter(a => !a.closest("th") && /\\d/.test(a.text))
  .map(a => [a.getAttribute("href"), a.text, a.title])"""
# Follows each link within the page, and gives what the page then says and how many answers its pages hold.
FOLLOW = """async (states) => {
  const [status, found] = [document.getElementById("matches"), []];
  const go = (state) => new Promise((resolve) => {
    new MutationObserver((_, observer) => { observer.disconnect(); resolve(); }).observe(status, { childList: true });
    location.hash = state;
  });
  for (const state of states) {
    await go(state);
    let cards = document.querySelectorAll(".answer").length;
    while (document.querySelector("[rel=next]")) {
      await go(document.querySelector("[rel=next]").hash);
      cards += document.querySelectorAll(".answer").length;
    }
    found.push([status.textContent, cards]);
  }
  return found;
}"""


def first_number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def status(page):
    return page.get_by_role("status")


def questions(page):
    return page.locator("article h2").all_inner_texts()


@pytest.mark.parametrize("job", ["accuracy", "quality", "visibility"])
def test_every_number_opens_just_the_answers_that_it_rests_on(visit, publisher, job):
    follow_every_number(visit, publisher.home / "repo", f"set-{job}*.html", job, more_than=40)


def test_a_brands_numbers_open_their_own_answers_after_stopping_early(visit, publisher):
    settle_a_brand(publisher)
    publisher("render r --out settled")
    follow_every_number(visit, publisher.home / "settled", "*.html", "brand", more_than=25)


def test_a_verdict_narrows_a_rivals_answers_and_replaces_another_verdict(visit):
    for brought, is_kept in ("mentioned%3ALedgerly", True), ("mentioned", False):
        page = visit(f"repo/answers/visibility-1.html#yes={brought}")
        page.locator("select[name=verdict]").select_option("not mentioned")
        status(page).filter(has_text="not mentioned").wait_for()
        assert ("yes=" in page.url, "Ledgerly" in status(page).inner_text()) == (is_kept, is_kept)
        assert first_number(status(page).inner_text())


def follow_every_number(visit, site, pages, job, more_than):
    wanted = {}
    for path in sorted({"index.html", *(each.name for each in site.glob(pages))}):
        for address, text, basis in visit(f"{site.name}/{path}").locator("a.figure").evaluate_all(NUMBERS):
            if address.startswith(f"answers/{job}-1.html#"):
                # A count rests on that many answers. Any other number says how many in its title.
                wanted.setdefault(address.partition("#")[2], set()).add(first_number(basis or text))
    found = visit(f"{site.name}/answers/{job}-1.html").evaluate(FOLLOW, list(wanted))
    assert len(wanted) > more_than
    for (state, counts), (said, cards) in zip(wanted.items(), found, strict=True):
        assert counts == {first_number(said)} == {cards} and re.search(r"Selected: \w", said), state


@pytest.mark.parametrize("over_http", [False, True])
def test_a_score_its_n_and_its_errors_each_open_their_own_answers(visit, publisher, over_http):
    publisher.summary("accuracy")
    own = [row for row in publisher.scores() if row["provider"] == "alpha"]
    right, failed = sum(row["grade"] == "correct" for row in own), sum(bool(row["error"]) for row in own)
    assert failed and right
    page = visit("repo/set-accuracy.html", over_http=over_http)
    for link, said in (
        ("yes=accuracy", f"{right} of {120 - failed} answers, to .* Selected: from alpha; correct."),
        ("has=accuracy", f"^{120 - failed} answers"),
        ("verdict=error", f"^{failed} answers?, to .* Selected: from alpha; error."),
    ):
        page.locator(f"#accuracy-accuracy a[href$='provider=alpha&{link}']").click()
        status(page).filter(has_text=re.compile(said)).wait_for()
        assert set(page.locator(".column h3").all_inner_texts()) == {"alpha"}
        page.go_back()


def test_only_the_period_whose_answers_are_on_the_site_has_links(visit):
    row = visit("repo/set-accuracy-history.html").locator("#accuracy-accuracy-over-time tr", has_text="alpha")
    newest, change, earlier = row.locator("td").all()
    assert (newest.locator("a").count(), change.locator("a").count(), earlier.locator("a").count()) == (1, 0, 0)


def test_matches_are_paged_from_any_page_and_back_undoes_a_filter(visit):
    page = visit("repo/answers/accuracy-3.html")
    as_published = questions(page)
    page.get_by_label("Provider", exact=False).first.select_option("broken")
    status(page).filter(has_text="120 answers, to 60 questions").wait_for()
    first = questions(page)
    page.get_by_role("link", name="Next").first.click()
    page.locator("[aria-current=page]", has_text="2").first.wait_for()
    assert len(first) == len(questions(page)) == 25 and not set(first) & set(questions(page))

    page.locator("article h2 a").nth(3).click()
    page.get_by_text("Skip to the content").press("Enter")
    page.reload()
    status(page).filter(has_text="from broken").wait_for()
    assert not set(first) & set(questions(page))

    page.get_by_label("Search").press_sequentially("K58")
    status(page).filter(has_text="2 answers, to 1 question").wait_for()
    page.go_back()
    status(page).filter(has_text="120 answers").wait_for()
    page.get_by_role("button", name="Clear").click()
    assert questions(page) == as_published


def test_filters_by_brand_site_and_disagreement_agree_with_the_tables(visit, publisher):
    publisher("export visibility --to csv --out tables")
    named = publisher.read("tables/mentions.csv").count(",Ledgerly,")
    page = visit("repo/answers/visibility-1.html")
    assert set(page.locator("mark").all_inner_texts()) == {"Acme"}
    page.get_by_label("Brand named").select_option("Ledgerly")
    status(page).filter(has_text=re.compile(f"^{named} answers.*naming Ledgerly")).wait_for()
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Site cited").select_option("wiki.example")
    cited = sum(any("//wiki." in each["url"] for each in line["sources"]) for line in publisher.answers("visibility"))
    status(page).filter(has_text=re.compile(f"^{cited} answers")).wait_for()

    publisher.summary("accuracy")
    shares = {}
    for row in (row for row in publisher.scores() if row["grade"]):
        shares.setdefault(row["question"], {}).setdefault(row["provider"], []).append(float(row["accuracy"]))
    disputed = [each for each in shares.values() if len({sum(own) / len(own) for own in each.values()}) > 1]
    page = visit("repo/answers/accuracy-1.html")
    page.get_by_label("Providers disagree").check()
    status(page).filter(has_text=f"to {len(disputed)} questions").wait_for()


def test_search_and_the_cards_take_any_text(visit, publisher):
    long = "\n\n".join(["Start.", *["Words that fill a long answer. " * 30] * 30, "The end is 42."])
    said = {
        "Who is O’Brien of the “Café”?": "2*3*4 is in __init__.py, and **this** is bold.",
        "Where is Łódź?": "مدينة في بولندا",
        "How long?": long,
        "How wide?": "\n".join(["| a " * 12 + "|", "|--" * 12 + "|", "| unbreakable " * 12 + "|"]),
    }
    rows = [
        {"question": question, "question_id": f"id-{at}7", "references": "x", "provider": provider, "repeat": repeat}
        | {"answer": answer}
        for at, (question, answer) in enumerate(said.items())
        for provider in ("one", "two")
        for repeat in (1, 2)
    ]
    publisher.write("texts.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    publisher("import texts.jsonl --out texts")
    publisher("render texts --format html --out worded")
    page = visit("worded/answers/texts-1.html", viewport={"width": 1000, "height": 700})
    for words, found in (('o\'brien "cafe"', 0), ("lodz", 1), ("ID-27", 2)):
        page.get_by_label("Search").fill(words)
        status(page).filter(has_text=words).wait_for()
        assert questions(page) == [list(said)[found]]
    page.get_by_role("button", name="Clear").click()

    plain, arabic, folded, wide = page.locator("article").all()
    one, again, two, _ = (each.bounding_box() for each in plain.locator(".answer").all())
    assert one["x"] == again["x"] < two["x"] and one["y"] == two["y"] < again["y"]
    assert plain.locator(".text").first.inner_text() == "2*3*4 is in __init__.py, and this is bold."
    plain.get_by_text("Raw text").first.click()
    assert "**this**" in plain.locator("pre").first.inner_text()
    assert arabic.locator(".text p").first.evaluate("p => getComputedStyle(p).direction") == "rtl"
    card = folded.locator(".answer").first
    assert card.bounding_box()["height"] < 500 and "The end is 42." in card.locator(".unfold").inner_text()
    card.get_by_text("The whole answer").click()
    assert card.bounding_box()["height"] > 3000 and card.locator(".text").inner_text().endswith("The end is 42.")
    assert wide.locator(".scroll").first.evaluate("box => box.scrollWidth > box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 1000


def test_answers_past_the_cap_are_still_counted_and_listed(visit, publisher):
    publisher("render accuracy --format html --max-answers 30 --out capped")
    [(said, cards)] = visit("capped/answers/accuracy-1.html").evaluate(FOLLOW, ["provider=beta"])
    assert first_number(said) == cards == 120

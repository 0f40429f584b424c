import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.text.other_brands import Found, Spotter, find, merged, name_key
from tests.perf.finder import outcome, runs


def names(*answers, known=("Acme",), **options):
    return {each.name for each in find(answers * 2, is_known=lambda name: name in known, **options)}


def test_spellings_of_one_brand_share_a_key():
    spellings = ["Quill Books", "QuillBooks Inc.", "quillbooks.com", "QUILL-BOOKS®", "Quíll Books’", "QuillBooks's"]
    spellings += ["www.quillbooks.co.uk", "QuillBooks GmbH & Co. KG", "Quill Books, S.A.", "QuillBooks™ Ltd"]
    assert set(map(name_key, spellings)) == {"quillbooks"}
    assert name_key("Tally & Tide") == name_key("Tally and Tide")


def test_other_brands_keep_other_keys():
    brands = ["Zinc", "Z", "Tesco", "Tes", "Kite", "Kites", "Kite+", "Kite Spa", "Kite 24", "青葉", "青山", "!!", "??"]
    assert len(set(map(name_key, brands))) == len(brands)


def test_the_commonest_spelling_is_shown_in_any_order():
    counts = {"Quill Books": 1, "QuillBooks": 3, "QuillBooks Online": 9, "Nubo Online": 1, "QuillBooks Bank": 1}
    shown = dict(zip(counts, ["QuillBooks"] * 3 + ["Nubo Online", "QuillBooks Bank"], strict=True))
    assert merged(counts) == merged(dict(reversed(counts.items()))) == shown


@pytest.mark.parametrize(
    "name", ["Wave", "eBay", "1Password", "monday.com", "Tally & Tide", "Count4U", "Rive d'Or", "Émeraline", "Lowe's"]
)
def test_a_name_of_any_shape_is_found_in_prose_lists_and_tables(name):
    assert names(f"Many people choose {name} for this.") == {name}
    assert names(f"1. **Acme** - good\n2. **{name}** - cheap") == {name}
    assert names(f"| Tool | Price |\n|---|---|\n| Acme | 1 |\n| {name} | 2 |") == {name}


def test_other_capitalised_words_are_no_brands():
    assert not names(
        "Firms in Tulsa and Germany file VAT through the API on Monday, in Spanish, on Windows or iOS.",
        "People like Acme Payroll, and the Momentum plan. It was founded by Mara Okafor, and many trust Okafor.",
        "Ask on Reddit or read Capterra. According to Tool Digest, it syncs with Zapline.",
        "## Key Features\n- **Longevity:** good\n- **Pros:** many\n- **Application Tips:** few",
        "It is popular ([TechNook][1], [GearBlog](https://a.example)). Write to help@tarnix.com about Widgets.",
        "Die Software ist für Handwerker und Vereine gedacht, und auch mit Belegen kommt sie zurecht.",
        questions=["Who sells widgets?"],
    )


def test_a_maker_is_found_from_its_models():
    answer = "We like the Tarnix Aero 5 for work, the Tarnix Blade for games and the Tarnix Slim 14 for trips."
    assert names(answer) == {"Tarnix"}


def test_a_cited_site_vouches_for_a_name_unless_it_is_a_source():
    assert names("- **Tarnix**: cheap") == set()
    assert names("- **Tarnix**: cheap", sites=["tarnix.example"]) == {"Tarnix"}
    assert names("It is cheap, according to Tarnix.", sites=["tarnix.example"]) == set()


def test_only_whole_visible_words_are_counted():
    spotter = Spotter([Found("Wave", ("Wave", "WAVE")), Found("Nubo", ("Nubo",)), Found("ソロ", ("ソロ",))])
    assert spotter.names_in("**Nubo**'s rival is [WAVE](https://a.example), or Wave.") == ("Nubo", "Wave")
    assert spotter.names_in("私はNuboとソロを使う") == ("Nubo", "ソロ")
    assert spotter.names_in("a wave, Waves, AirWave, https://a.example/Nubo b.com/Nubo Nubo@a.com ソロバン") == ()
    assert Spotter([]).names_in("Wave") == ()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"|\n*-.&'( @株A", "Tarnix", " or ", "1. ", "eBay", ".com", "The ", "'s"])).map("".join)
)
def test_any_text_gives_only_names_that_stand_in_it(text):
    for name in names(text):
        assert name.strip()
        assert name_key(name)
        assert name.split()[0].replace("*", "") in text.replace("*", "")


def test_precision_and_recall_keep_their_floor():
    outcomes = [outcome(run) for run in runs(held_out=False) + runs(held_out=True)]
    hits, alarms, misses = (sum(map(len, column)) for column in zip(*outcomes, strict=True))
    assert hits / (hits + alarms) >= 0.85
    assert hits / (hits + misses) >= 0.85


def test_a_rival_that_a_question_asks_to_replace_is_found_but_not_its_town():
    answers = [f"In Brenholm, most people {verb} Zentrafox for invoices." for verb in ("choose", "pick", "keep")]
    found = find(answers, is_known=lambda name: False, questions=["Alternatives to Zentrafox in Brenholm?"])
    assert [each.name for each in found] == ["Zentrafox"]

"""Questions as YAML, with vars and brand settings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from bench.errors import unknown
from bench.files.limits import within_row_limit
from bench.files.questions.brands import example_vars, with_brand
from bench.files.questions.drafts import PLACEHOLDER, Draft, DraftQuestion
from bench.files.questions.rubrics import PREFIX, mistake_in, with_rubrics
from bench.files.schemas import validate
from bench.files.text import excerpt
from bench.files.yamltext import QUOTE_IT, Place, YamlFile, placed_texts, read_yaml
from bench.records import Json, Question, QuestionSet
from bench.text.brands import Brand, Competitor
from bench.text.site_kinds import KINDS
from bench.text.terms import Term

BRAND_KEYS = ("ours", "brand_terms", "stale_markers", "competitors", "facts", "ignore", "site_kinds")
SETTING_KEYS = (
    "groups",
    "name",
    "about",
    "vars",
    "language",
    "country",
    "instruction",
    "tasks",
    "rubrics",
    *BRAND_KEYS,
)
CONFIGURATION_KEYS = ("providers", "provider", "endpoints", "endpoint", "base_url", "api_key", "models")
QUESTION_KEYS = ("question", "answer", "id", "group", "urls")
GLUED_HASH = re.compile(r"#(\S|\s+\d+$)")  # "#1 in Spain" and "# 9" are seldom comments.


def read_draft(path: Path) -> Draft:
    return draft_of(_as_mapping(read_yaml(path)))


def has_settings(top: Json) -> bool:
    """Whether JSON has a question file's settings and is not a table. A mistyped key counts, so it is reported."""
    if not isinstance(top, dict):
        return False
    if not top.keys() & {"questions", "groups"}:
        return bool(top.keys() & BRAND_KEYS) and top.keys() <= set(SETTING_KEYS)
    if isinstance(columns := top.get("questions"), dict) and all(map(str.isdigit, columns)):  # As pandas writes one.
        return False
    return any(get_close_matches(key, (*SETTING_KEYS, *CONFIGURATION_KEYS), cutoff=0.85) for key in top)


def draft_of(document: YamlFile) -> Draft:
    _refuse_configuration(document)
    _check_question_texts(document)
    validate(_without_plain_questions(document), "questions")
    entries = tuple(
        DraftQuestion(document.line(place), _question(written, group))
        for place, group, written in within_row_limit(_written_questions(document.value), document.path)
    )
    settings, required = _settings(document), _required_vars(document)
    return Draft(document.path, settings, entries, required, is_template=True, example_vars=example_vars(settings))


def _as_mapping(document: YamlFile) -> YamlFile:
    """A file that is only a list means `questions:` and that list."""
    if not isinstance(document.value, list):
        return replace(document, value=document.value or {})
    return YamlFile(
        document.path,
        {"questions": document.value},
        {("questions", *place): line for place, line in document.lines.items()},
        {("questions", *place): comment for place, comment in document.comments.items()},
    )


def _without_plain_questions(document: YamlFile) -> YamlFile:
    """Empty each list whose questions are all plainly valid, since the schema is slow on long lists."""

    def spared(items: Json) -> Json:
        return [] if isinstance(items, list) and all(map(_is_plain, items)) else items

    if not isinstance(top := document.value, dict):
        return document
    top = top | {"questions": spared(top.get("questions"))}
    if isinstance(top.get("groups"), dict):
        top["groups"] = {group: spared(items) for group, items in top["groups"].items()}
    return replace(document, value=top)


def _is_plain(written: Json) -> bool:
    if not isinstance(written, dict):
        return isinstance(written, str)
    return "question" in written and all(key in QUESTION_KEYS and isinstance(written[key], str) for key in written)


def _written_questions(top: Json) -> Iterator[tuple[Place, str, Json]]:
    """Each question with its place and group, in file order. Safe to call before validation."""
    for key, value in top.items() if isinstance(top, dict) else ():
        if key == "questions":
            yield from ((place, "", item) for place, item in _placed_items(value, (key,)))
        elif key == "groups" and isinstance(value, dict):
            for group, items in value.items():
                yield from ((place, group, item) for place, item in _placed_items(items, (key, group)))


def _placed_items(value: Json, place: Place) -> list[tuple[Place, Json]]:
    if isinstance(value, list):
        return [((*place, index), item) for index, item in enumerate(value)]
    return [(place, value)] if isinstance(value, str) else []


# Mistakes that deserve a better message than the schema's


def _refuse_configuration(document: YamlFile) -> None:
    """People swap question files, so one must never be able to send a key anywhere."""
    for key in CONFIGURATION_KEYS:
        if isinstance(document.value, dict) and key in document.value:
            raise document.error((key,), f"only askbench.yaml can define '{key}'. Remove it from this file.")


def _check_question_texts(document: YamlFile) -> None:
    unchecked = dict(document.comments)
    for place, _, written in _written_questions(document.value):
        if isinstance(written, dict):
            _refuse_split_text(document, place, written)
            place, written = (*place, "question"), written.get("question")
        if place in unchecked:
            _check_comment(document, place, written or "", unchecked.pop(place))
    for place, comment in unchecked.items():
        if GLUED_HASH.match(comment):
            document.warn(place, _dropped(comment))


def _refuse_split_text(document: YamlFile, place: Place, written: dict[str, Json]) -> None:
    """Refuse a question that YAML has read as a mapping, such as `- Compare: A or B?`."""
    for key, value in written.items():
        if key in QUESTION_KEYS or get_close_matches(key.lower(), QUESTION_KEYS, cutoff=0.8):
            continue
        if len(written) == 1 or value is None:
            raise document.error((*place, key), f"YAML reads '{excerpt(key)}' as a key. {QUOTE_IT}")


def _check_comment(document: YamlFile, place: Place, text: str, comment: str) -> None:
    if text.endswith("?") and not comment.endswith("?"):
        return
    if GLUED_HASH.match(comment) and not text.endswith("?"):
        raise document.error(place, _dropped(comment))
    document.warn(place, _dropped(comment))


def _dropped(comment: str) -> str:
    return f"YAML drops '{excerpt(comment)}' as a comment. Put quotes around the text to show where it ends."


# From a valid document to records


def _settings(document: YamlFile) -> QuestionSet:
    top = document.value
    countries = _countries(top.get("country"))
    plain = QuestionSet(
        name=_text(top.get("name")) or document.path.stem,
        questions=(),
        vars={name: _text(value) for name, value in (top.get("vars") or {}).items()},
        language=_text(top.get("language")),
        country=countries[0] if len(countries) == 1 else "",
        countries=countries if len(countries) > 1 else (),
        instruction=None if top.get("instruction") is None else _text(top["instruction"]),
        about=_text(top.get("about")),
    )
    facts = [
        (_text(keys["fact"]), _is_true(keys.get("confirmed", "true"))) for keys in _mappings(top.get("facts"), "fact")
    ]
    brand = Brand(
        ours=_texts(top.get("ours")),
        brand_terms=_terms(top.get("brand_terms")),
        stale_markers=_texts(top.get("stale_markers")),
        competitors=tuple(map(_competitor, _mappings(top.get("competitors"), "name"))),
        facts=tuple(dict.fromkeys(fact for fact, is_confirmed in facts if is_confirmed)),
        draft_facts=tuple(fact for fact, is_confirmed in facts if not is_confirmed),
        ignore=_texts(top.get("ignore")),
        site_kinds=tuple(_site_kinds(document)),
    )
    tasks = [name for text in _texts(top.get("tasks")) for name in text.replace(",", " ").split()]
    rubrics = {name: _text(standard) for name, standard in (top.get("rubrics") or {}).items()}
    for name, standard in rubrics.items():
        if mistake := mistake_in(name, standard):
            raise document.error(("rubrics", name), f"a rubric needs {mistake}")
    tasks += [PREFIX + name for name in rubrics]
    return with_brand(with_rubrics(replace(plain, settings={"tasks": tasks} if tasks else {}), rubrics), brand)


def _countries(value: Json) -> tuple[str, ...]:
    """`GB, DE` is two countries, and `Korea, South` is one."""
    parts = (re.findall(r"\w+", text) if re.fullmatch(r"\w\w( *, *\w\w)+", text) else [text] for text in _texts(value))
    return tuple(country for each in parts for country in each)


def _site_kinds(document: YamlFile) -> Iterator[tuple[str, str]]:
    """Both `review: [a.example, b.example]` and `a.example: review` are read."""
    for key, value in (document.value.get("site_kinds") or {}).items():
        pairs = [(key, kind) for kind in _texts(value)] if "." in key else [(site, key) for site in _texts(value)]
        for site, kind in pairs:
            if kind.lower() not in KINDS:
                raise document.error(("site_kinds", key), str(unknown("kind of site", kind, KINDS)))
            yield site, kind.lower()


def _is_true(value: str | None) -> bool:
    return _text(value).lower() in ("true", "yes")


def _required_vars(document: YamlFile) -> dict[str, int]:
    """Find the vars that need a value: the declared ones, and any name in braces in the brand settings."""
    top = document.value
    declared = {name: document.line(("vars", name)) for name in top.get("vars") or {}}
    in_brand = {
        name: document.line(place)
        for key in BRAND_KEYS
        if key != "facts"  # A sentence, or a quote from a page, may hold braces of its own.
        for place, text in placed_texts(top.get(key), (key,))
        for name in PLACEHOLDER.findall(text)
    }
    return in_brand | declared


def _question(written: Json, group: str) -> Question:
    keys = written if isinstance(written, dict) else {"question": written}
    return Question(
        text=_text(keys["question"]),
        id=_text(keys.get("id")),
        group=_text(keys.get("group") or group),
        references=_texts(keys.get("answer")),
        urls=_texts(keys.get("urls")),
    )


def _competitor(keys: Json) -> Competitor:
    name = _text(keys["name"])
    return Competitor(name, _terms(keys.get("terms", name)), _texts(keys.get("domains")))


def _terms(value: Json) -> tuple[Term, ...]:
    return tuple(Term(_text(keys["term"]), _is_true(keys.get("match_case"))) for keys in _mappings(value, "term"))


def _mappings(value: Json, main_key: str) -> list[Json]:
    """Items in their long form: `Acme` is short for `{term: Acme}`."""
    return [item if isinstance(item, dict) else {main_key: item} for item in _items(value)]


def _texts(value: Json) -> tuple[str, ...]:
    return tuple(map(_text, _items(value)))


def _items(value: Json) -> list[Json]:
    """Read a value as a list. A scalar is one item, and blanks are dropped."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict) or _text(item)]


def _text(value: str | None) -> str:
    return (value or "").strip()

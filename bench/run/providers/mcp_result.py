"""Reads the result of an MCP tool. The protocol says how content is wrapped, but not what a search result is."""

import json
import re
from contextlib import suppress
from itertools import pairwise

from bench.records import Json, Source
from bench.run.providers.preset import Reply, Settings, plain_reply
from bench.run.transport.exchange import Raw
from bench.run.transport.faults import BadReply, Fault, Kind

ADVICE = "Say where they are with 'sources:' in askbench.yaml"
LIST_NAMES = ("results", "result", "sources", "hits", "items", "documents", "organic", "web", "data", "citations")
URL_NAMES = ("url", "link", "uri", "href")
TEXT_NAMES = ("text", "content", "snippet", "description", "excerpts", "highlights", "summary", "body", "answer")

RATE_LIMITED = re.compile(r"\brate.?limit|too many requests|(error|status|code|http)\W{1,3}429\b", re.IGNORECASE)
# Tavily's server writes only its heading when it finds nothing, and Exa's a sentence.
NOTHING_FOUND = re.compile(
    r"Detailed Results:|no (\w+ )?(results|matches|documents)( (were )?found\b.*|\.?)", re.IGNORECASE
)
FAILURE = re.compile(
    r"(an? )?([\w-]+ ){0,2}(error|failed)( (occurred|while|during|to|\w+ing)\b.*?| \(\w+\))?:|<!doctype html|<html",
    re.IGNORECASE,
)
LIKE_JSON = re.compile(r'\{\s*"|\[\s*[{"]')
LABEL = re.compile(
    r"\s*(Title|URL|Link|Published(?: Date)?|Author|ID|Score|Favicon"
    r"|(?:Raw )?Content|Description|Text|Highlights|Summary|Snippet):\s*(.*)"
)
URL_LINE = re.compile(r"\s*(URL|Link): +\w+://\S+\s*")
HEADING = re.compile(r"\s*(?:\d+\.|#+) +(.*)")


def tool_fault(raw: Raw) -> Fault | None:
    """The fault that a result reports with `isError`."""
    if not raw.find("isError"):
        return None
    said = " ".join(_texts(raw.json)) or json.dumps(raw.find("structuredContent") or "no message")
    return Fault(Kind.RATE_LIMIT if RATE_LIMITED.search(said) else Kind.REJECTED, f"the tool failed: {said}")


def parse(settings: Settings, raw: Raw) -> Reply:
    result = raw.json
    body, answer = _at(settings["answer"], result, str | int | float) if "answer" in settings else (result, None)
    if "sources" in settings:
        try:
            body, sources = _at(settings["sources"], result, list)
        except BadReply:
            if answer is None:
                raise
            sources = None  # As at an endpoint, an answer may come without sources.
        return plain_reply(body, answer, sources, answers=answer is not None)
    if answer is None:
        return plain_reply(result, None, _sources(result), answers=False)
    linked: tuple[Source, ...] = ()
    with suppress(BadReply):
        linked = tuple(each for each in plain_reply(body, answer, _sources(result), answers=True).sources if each.url)
    return Reply(linked, plain_reply(body, answer, None, answers=True).answer, searched=None)


def _at(path: str, result: Json, kind: Json) -> tuple[Json, Json]:
    """Find the first form of the result in which the path leads to this kind of value. Returns both."""
    import jmespath.exceptions

    structured, texts = result.get("structuredContent"), _texts(result)
    decoded = [value for value in map(_decoded, texts) if value is not None]
    for body in (structured, _unwrapped(structured), *decoded[:1], decoded or None, result, "\n\n".join(texts)):
        with suppress(jmespath.exceptions.JMESPathTypeError):
            if body is not None and isinstance(found := jmespath.search(path, body), kind):
                return body, found
    raise BadReply(f"the reply has nothing usable at '{path}': {str(structured or texts)[:200]}")


def _sources(result: Json) -> list[Json]:
    """Structured content comes first, because the text blocks beside it usually repeat it."""
    structured, blocks = _unwrapped(result.get("structuredContent")), result.get("content") or []
    if isinstance(structured, str):
        blocks = blocks or [{"type": "text", "text": structured}]
    elif structured is not None:
        try:
            found = _in_json(structured)
            links = [_source(block) for block in blocks if block["type"] == "resource_link"]
            return found if any(source["url"] for source in found) else [*links, *found]
        except BadReply:
            with suppress(BadReply):
                found = _in_blocks(blocks)
                if any(source["url"] for source in found):
                    return found
            raise
    return _in_blocks(blocks)


def _in_blocks(blocks: list[Json]) -> list[Json]:
    """Sources with an address come first, so that a remark such as "3 results" does not change their ranks."""
    readable = [found for found in map(_in_block, blocks) if found is not None]
    if not readable:
        raise BadReply("the tool's result holds no text and no link")
    return sorted((source for found in readable for source in found), key=lambda source: not source["url"])


def _in_block(block: Json) -> list[Json] | None:
    """The sources in a content block, or None if it holds nothing to read, as an image does."""
    if block["type"] == "resource_link":
        return [_source(block)]
    if block["type"] == "resource":
        return [_source(block["resource"])] if "text" in block["resource"] else None
    text = block.get("text", "").strip()
    if not text or text.startswith("Summarizer key: "):  # Brave's server puts this handle before its results.
        return None
    return _in_text(text) if (value := _decoded(text)) is None else _in_json(value)


def _in_json(value: Json) -> list[Json]:
    try:
        found = _listed(value)
    except RecursionError:
        raise BadReply("the tool's result is nested too deeply to be read") from None
    if found is None:
        raise BadReply(f"cannot find the sources in the tool's result. {ADVICE}: {json.dumps(value)[:200]}")
    sources = [_source(each) for each in found]
    if not isinstance(value, dict) or any(source["text"] for source in sources):
        return sources
    if error := value.get("error") or value.get("errors"):
        raise BadReply(f"the reply has no results, and an error: {str(error)[:200]}")
    beside = _source(value)["text"]  # With bare links, this is all that there is to read.
    return [*sources, _source({"text": beside})] if beside else sources


def _listed(value: Json) -> list[Json] | None:
    """The list of results in some JSON, or None if it has none. Only a usual name can hold an empty one."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    has_list = any(isinstance(value.get(name), list) for name in LIST_NAMES)
    if any(isinstance(value.get(name), str) for name in URL_NAMES) and not has_list:
        return [value]
    named = [found for name in LIST_NAMES if (found := _listed(value.get(name))) is not None]
    if named:
        return next(filter(None, named), [])
    lists = (each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict))
    linked = next((each for each in lists if each[0].keys() & URL_NAMES), None)
    return linked or ([value] if _source(value)["text"] and not value.keys() & {"error", "errors"} else None)


def _source(item: Json) -> Json:
    """An item with `url` and `text` under those names. Its other keys stay, for its title and date."""
    if isinstance(item, str):
        item = {"url": item} if re.fullmatch(r"\w+://\S+", item) else {"text": item}
    if not isinstance(item, dict):
        raise BadReply(f"a source must be an address, a passage or an object. {ADVICE}")
    url, text = (next(filter(None, map(item.get, names)), "") for names in (URL_NAMES, TEXT_NAMES))
    passages = [*(text if isinstance(text, list) else [text]), *(item.get("extra_snippets") or [])]
    return {**item, "url": url, "text": "\n".join(each for each in passages if isinstance(each, str))}


def _in_text(text: str) -> list[Json]:
    """Results written as lines such as "Title: ..." and "URL: ...". Any other text is one passage."""
    lines = text.partition("\nImages:\n\n[1] URL: ")[0].split("\n")
    if starts := _record_starts(lines):
        records = [_record(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
        before = "\n".join(lines[: starts[0]]).strip()
        return [*records, _source(before)] if before and not any(each["text"] for each in records) else records
    if NOTHING_FOUND.fullmatch(text):
        return []
    if FAILURE.match(text) or LIKE_JSON.match(text):
        raise BadReply(f"the tool's result is an error or is cut short: {text[:200]!r}")
    return [_source(text)]


def _record_starts(lines: list[str]) -> list[int]:
    """A record starts at the title before its address, or at a heading just above that, or else at the address."""
    starts, title = [], None
    for at, line in enumerate(lines):
        if line.lstrip().startswith("Title:"):
            title = at
        elif URL_LINE.fullmatch(line):
            has_heading = at > 0 and HEADING.match(lines[at - 1])
            starts.append(title if title is not None else at - 1 if has_heading else at)
            title = None
    return starts


def _record(lines: list[str]) -> Json:
    fields, text = {}, []
    if heading := HEADING.match(lines[0]):
        fields["title"], lines = heading[1], lines[1:]
    for line in lines:
        labelled = LABEL.fullmatch(line)
        name = labelled[1].split()[0].lower().replace("link", "url") if labelled else ""
        if not labelled or name in fields:
            text.append(line)
        elif name in (*TEXT_NAMES, "raw"):
            text.append(labelled[2])
        else:
            fields[name] = labelled[2].strip()
    return {**fields, "text": "\n".join(text).strip().removesuffix("---").strip()}


def _texts(result: Json) -> list[str]:
    return [block["text"] for block in result.get("content") or [] if block["type"] == "text"]


def _decoded(text: str) -> Json:
    """The object or list that a text spells out, or None."""
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict | list):
            return value
    return None


def _unwrapped(structured: Json) -> Json:
    """Python's servers put anything but an object under `result`."""
    return structured["result"] if isinstance(structured, dict) and structured.keys() == {"result"} else structured

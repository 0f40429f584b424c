"""Sources as people's own systems and tables give them."""

from collections.abc import Iterable

from bench.records import Json, Source

NAMES = (("url", "link"), ("title", "name"), ("text", "content", "snippet"))


def plain_source(given: Json) -> Source:
    """From an address, a passage, or an object with either. Raises ValueError for anything else."""
    if isinstance(given, str):
        is_passage = len(given.split()) > 3 and "://" not in given.split()[0]
        return Source("", text=given) if is_passage else Source(given)
    if isinstance(given, dict):
        url, title, text = parts = [next(filter(None, map(given.get, names)), "") for names in NAMES]
        if (url or text) and all(isinstance(part, str) for part in parts):
            return Source(url, title, text, given.get("cited") is not False)
    raise ValueError("a source must be an address, or have 'url' or 'text'")


def stray_prose(sources: Iterable[Json]) -> str | None:
    """A key that we do not know, under which a source has what looks like its text."""
    known = {name for names in NAMES for name in names}
    items = (item for source in sources if isinstance(source, dict) for item in source.items())
    unknown = ((key, value) for key, value in items if key not in known and isinstance(value, str | list))
    return next((key for key, value in unknown if len(str(value).split()) > 5), None)

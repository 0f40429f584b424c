"""Gathering the documents that questions are written from: files, or the pages of a site, a sitemap or a feed."""

import os
import re
import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin

from bench.errors import UserError
from bench.files import corpus
from bench.files.corpus import Document
from bench.run import website
from bench.run.listings import Entry, Listing, parse_date, parse_listing
from bench.run.pages import Download, Fetcher
from bench.text.dates import iso_date
from bench.text.links import page_of
from bench.text.sampling import spread

MOST_SITEMAPS = 50
DAY = 24 * 3600
TRIES_PER_PAGE, FEWEST_TRIES = 3, 50
WHAT_TO_GIVE = "Give --from a folder, a text, Markdown, HTML, PDF or JSONL file, a site, a sitemap or a feed."
HOST = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)(?:[/?].*)?")
OLD, UNDATED = "older than --since", "with no date"


@dataclass
class Gathered:
    since: float | None  # The earliest date that is wanted, in seconds.
    documents: list[Document] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def admits(self, date: float | None) -> bool:
        """Whether a document of this date is wanted. One that is not is counted."""
        if self.since is None or (date is not None and date >= self.since):
            return True
        self.left_out[UNDATED if date is None else OLD] += 1
        return False


def is_address(source: str) -> bool:
    """A name that is on the disk is a path, and so is a mistyped one such as notes.md."""
    is_file_name = Path(source.partition("/")[0]).suffix.lower() in (*corpus.SUFFIXES, *corpus.JSONL)
    return not os.path.lexists(source) and ("://" in source or (bool(HOST.fullmatch(source)) and not is_file_name))


def from_files(path: Path, since: float | None) -> Gathered:
    try:
        documents = corpus.read_corpus(path)
    except UserError as error:
        raise UserError(str(error).replace(corpus.WHAT_TO_GIVE, WHAT_TO_GIVE)) from None
    found, is_folder = Gathered(since), path.is_dir()
    records = corpus.dates_in(path) if since and not is_folder and path.suffix.lower() in corpus.JSONL else None

    def date_of(document: Document) -> float | None:
        if records is not None:
            return parse_date(iso_date(records[document.url]))
        return (path / document.url if is_folder else path).stat().st_mtime

    found.documents += (each for each in documents if since is None or found.admits(date_of(each)))
    for file in corpus.other_files(path) if is_folder else ():
        found.left_out[f"of the kind {file.suffix.lower()}" if file.suffix else "of no known kind"] += 1
    return found


def from_web(addresses: Sequence[str], fetcher: Fetcher, since: float | None, most: int) -> Gathered:
    """Read up to `most` pages, spread over all that are listed. A site with no sitemap is followed by its links."""
    address, start = website.home_page(fetcher, addresses)
    home, found = start.final_url, Gathered(since)
    if listing := parse_listing(start.body, home):
        entries = _pages(listing, fetcher, found)
    else:
        sitemaps = [Entry(url) for url in website.sitemaps_of(fetcher, home)]
        entries = [each for each in _pages(Listing([], sitemaps), fetcher, found) if _is_within(each.url, home)]
    follows_links = not (listing or entries)
    if follows_links:
        entries = [Entry(address)]
    distinct = {page_of(each.url): each for each in entries}
    waiting = deque(spread([each for each in distinct.values() if each.date is None or found.admits(each.date)]))
    seen, tries = {*distinct, page_of(home)}, max(FEWEST_TRIES, TRIES_PER_PAGE * most)
    while waiting and tries and len(found.documents) < most:
        entry, tries = waiting.popleft(), tries - 1
        download = fetcher.download(entry.url)
        _add(entry, download, fetcher, found)
        for url in website.links_of(download) if follows_links else ():
            if _is_within(url, home) and page_of(url) not in seen and not _is_asset(url):
                seen.add(page_of(url))
                waiting.append(Entry(url))
    if waiting:
        found.left_out["beyond the number that is read for this --count"] = len(waiting)
    return found


def _pages(listing: Listing, fetcher: Fetcher, found: Gathered) -> list[Entry]:
    """Return the listing's pages, and those of the sitemaps that it names, the newest sitemaps first."""
    pages, waiting, seen = list(listing.pages), list(listing.sitemaps), set[str]()
    while waiting and len(seen) < MOST_SITEMAPS:
        waiting.sort(key=lambda each: -(each.date or 0))
        if (url := waiting.pop(0).url) in seen:
            continue
        seen.add(url)
        download = fetcher.download(url)
        if nested := parse_listing(download.body, download.final_url):
            pages += nested.pages
            waiting += nested.sitemaps
        elif url != urljoin(url, "/sitemap.xml"):  # That one is only our guess.
            found.left_out["sitemaps that cannot be read"] += 1
    if waiting:
        found.left_out[f"sitemaps beyond the first {MOST_SITEMAPS}"] = len(waiting)
    return pages


def _add(entry: Entry, download: Download, fetcher: Fetcher, found: Gathered) -> None:
    page = fetcher.fetch(entry.url) if download.status == "ok" else None
    if page is None or page.status != "ok":
        found.left_out[f"unreadable ({(page or download).reason})"] += 1
    elif any(page.text == each.text for each in found.documents):
        found.left_out["with the text of another"] += 1
    elif found.since is None or found.admits(_first_published(entry.date, _own_date(download))):
        found.documents.append(Document(page.final_url, page.title, page.text))


def _first_published(listed: float | None, own: float | None) -> float | None:
    """Many sitemaps date every page by the last build, and some by a day to come. A page gives only its day."""
    listed, own = (None if date is None or date > time.time() + DAY else date for date in (listed, own))
    return own if listed is None or (own is not None and own + DAY < listed) else listed


def _own_date(download: Download) -> float | None:
    from trafilatura import extract_metadata

    if "html" not in download.media_type:
        return None
    # An extensive search would take any year in the text, such as a copyright's, for the page's date.
    return parse_date(extract_metadata(download.html, download.final_url, extensive=False).date)


def _is_within(url: str, home: str) -> bool:
    top = re.sub(r"/index\.\w+$", "", page_of(home))
    return website.is_same_site(url, home) and f"{page_of(url)}/".startswith((f"{top}/", f"{top}?"))


def _is_asset(url: str) -> bool:
    return bool(re.search(r"\.(jpe?g|png|gif|svg|webp|zip|gz|dmg|exe|mp[34]|xml|css|js)(\?|$)", url, re.IGNORECASE))

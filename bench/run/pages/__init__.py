"""Reading the web. Every feature that needs a page gets it from a Fetcher: see docs/citations.md."""

from bench.run.pages.download import Download
from bench.run.pages.fetcher import Fetcher

__all__ = ["Download", "Fetcher"]

"""Brands that nobody listed: finding them with no model, merging their spellings, and counting them."""

from bench.text.other_brands.finder import Found, find
from bench.text.other_brands.spellings import merged, name_key, page_keys, site_keys
from bench.text.other_brands.spotter import Spotter

__all__ = ["Found", "Spotter", "find", "merged", "name_key", "page_keys", "site_keys"]

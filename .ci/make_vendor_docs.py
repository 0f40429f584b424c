"""Write .env.example, and the parts of the docs that list vendors, from the vendors' own modules."""

import re
import textwrap
from pathlib import Path
from urllib.parse import urlsplit

from bench.api.registry import built_in
from bench.render.report.wording import dollars
from bench.run.transport.prices import FEES_DATE, price

ROOT = Path(__file__).parents[1]
GENERATED = re.compile(r"(<!-- make docs: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
REMOTE = [vendor for vendor in built_in().catalog.vendors.values() if vendor.base_url or vendor.base_url_var]
ENV_EXAMPLE = """\
# Copy this to .env, in the folder where you run askbench, and fill in the keys that you have.
# A variable that is set in the environment wins over this file.

{variables}
# Where the cache of paid replies is kept. By default, in your user's cache folder.
# ASKBENCH_CACHE_DIR=
"""


def table(headings, rule, rows):
    return "\n".join([f"| {' | '.join(headings)} |", rule, *(f"| {' | '.join(row)} |" for row in rows)])


def preset_row(preset):
    usd, limit = price(preset.typical, built_in().catalog.fees), preset.limit
    longest = f"{limit.chars:,}" if limit else ""
    return (
        f"`{preset.name}`",
        f"{preset.kind}, research" if preset.research else preset.kind,
        " and ".join(f"`{name}`" for name in preset.vendor.usual_vars) or "none",
        "unknown" if usd is None else dollars(usd * 1000) if usd else "free",
        f"{longest}, {limit.words} words" if limit and limit.words else longest,
        ", ".join(trait for trait in ("country", "language") if trait in preset.takes),
    )


def presets():
    headings = ("Preset", "Kind", "Key", "Per 1,000", "Longest question", "Takes")
    return table(headings, "|---|---|---|--:|--:|---|", map(preset_row, built_in().presets.values()))


def fees():
    rows = (
        (
            f"`{vendor.name}`",
            ", ".join(
                [" and ".join(f"`{name}`" for name in vendor.usual_vars), *map("`{}`".format, vendor.key_vars[1:])]
            ),
            ", ".join(f"`{name}` {usd:g}" for name, usd in vendor.fees.items()),
        )
        for vendor in REMOTE
        if vendor.key_vars
    )
    return table(("Vendor", "Key", f"Fees in USD, as of {FEES_DATE}"), "|---|---|---|", rows)


def vendors():
    *names, last = sorted(f"`{vendor.name.upper()}`" for vendor in REMOTE)
    return textwrap.fill(f"The vendors are {', '.join(names)} and {last}.", 120)


def env_example():
    keys = {name: urlsplit(vendor.base_url).hostname for vendor in REMOTE for name in vendor.usual_vars}
    others = {name: purpose for vendor in REMOTE for name, purpose in vendor.other_vars.items()}
    lines = (f"# {comment}\n{name}=\n" for name, comment in (keys | others).items())
    return ENV_EXAMPLE.format(variables="".join(lines))


def files():
    """What each file should hold, by its path."""
    parts = {"presets": presets(), "fees": fees(), "vendors": vendors()}
    wanted = {ROOT / ".env.example": env_example()}
    for page in (ROOT / "docs/providers.md", ROOT / "docs/configuration.md"):
        text = page.read_text(encoding="utf-8")
        wanted[page] = GENERATED.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n\n{found[3]}", text)
    return wanted


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8", newline="\n")

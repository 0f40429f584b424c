"""All that is known of a vendor derives from its one module."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from bench.api.registry import built_in

ROOT = Path(__file__).parents[3]
ACME = """
from bench.run.providers.preset import Preset, unprepared
from bench.run.transport.exchange import Vendor

ACME = Vendor("acme", "https://acme.example", ("ACME_API_KEY",), fees={"acme.search": 0.002}, generation=4)
PRESETS = (Preset("acme_search", ACME, "search", unprepared, {}, ACME.bill("search")),)
"""


def test_the_docs_and_the_example_env_are_what_the_vendors_say():
    wanted = runpy.run_path(str(ROOT / ".ci/make_vendor_docs.py"))["files"]()
    assert {path: path.read_text(encoding="utf-8") for path in wanted} == wanted, "Run `make docs`."
    assert all(f"| `{name}` |" in wanted[ROOT / "docs/providers.md"] for name in built_in().presets)
    assert "`XAI`" in wanted[ROOT / "docs/configuration.md"]


def test_one_new_file_adds_a_vendor_with_its_key_and_price(user):
    shutil.copytree(ROOT / "bench", user.home / "bench")
    user.write("bench/run/providers/acme.py", ACME)
    env = user.env | {"PYTHONPATH": os.pathsep.join([str(user.home), *sys.path])}
    listed = subprocess.check_output([sys.executable, "-m", "bench", "providers"], cwd=user.home, env=env, text=True)
    [row] = [line for line in listed.splitlines() if "acme_search" in line]
    assert "ACME_API_KEY" in row and "$2.00" in row and listed.index("grok") < listed.index("acme_search")


def test_every_fee_that_a_preset_expects_is_its_vendors_and_is_named_after_it():
    assert all(preset.typical.fees.keys() <= preset.vendor.fees.keys() for preset in built_in().presets.values())
    assert all(name in built_in().catalog.vendors[name.partition(".")[0]].fees for name in built_in().catalog.fees)


def test_only_vendors_added_after_the_release_are_of_a_later_generation():
    later = {name: vendor.generation for name, vendor in built_in().catalog.vendors.items() if vendor.generation}
    assert later == {"firecrawl": 1, "serper": 1, "xai": 1, "local_titles": 2, "dataforseo": 3, "openrouter": 3}

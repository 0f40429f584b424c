"""Imported once by the process that commands are forked from, so that none of them does this work again."""

import functools
import gc
import importlib
import importlib.metadata

import httpx2
from jinja2 import BytecodeCache, Environment
from rich.cells import cell_len

from bench.api import registry
from bench.cli.main import COMMANDS, command_parser
from bench.render.writers import html, templating
from bench.render.writers.charts import Charts
from bench.render.writers.svg import Drawing, Text, drawn
from bench.run.transport.exchange import Bill, Tokens
from bench.run.transport.prices import price
from bench.text.links import site_of

HEAVY = [
    "anthropic",
    "bench.cli.commands",
    "cattrs",
    "charset_normalizer",
    "filelock",
    "genai_prices.data",
    "httpcore2",
    "jmespath",
    "jsonschema",
    "markdown",
    "nh3",
    "openai",
    "openai.resources",
    "openpyxl",
    "pytest",
    "requests",
    "requests_cache",
    "rich.progress",
    "scipy.special",
    "truststore",
    "yaml",
]

gc.disable()  # For good: a fork is short-lived, and would copy all these pages just to look for garbage in them.
for name in HEAVY:
    importlib.import_module(name)
for name in COMMANDS:
    command_parser(name)
# No test installs a plugin into this Python, and looking for one is a tenth of a command's time.
importlib.metadata.entry_points = functools.cache(importlib.metadata.entry_points)
httpx2.create_ssl_context = functools.cache(httpx2.create_ssl_context)
httpx2.create_ssl_context()
built_in = registry.built_in()
registry.built_in = lambda: registry.Registry(dict(built_in.presets))
registry.load_registry()
cell_len("–")
site_of("a.example")
price(Bill(tokens=Tokens("openai", "gpt-5.4-mini", 1, 1)), {})
drawn(Drawing(10, [Text("fonts", 0, 0, bold=bold) for bold in (False, True)]))


class Compiled(BytecodeCache):
    """The site's templates. Jinja compiles one again if its text is another."""

    code = {}  # noqa: RUF012

    def load_bytecode(self, bucket):
        bucket.bytecode_from_string(self.code.get(bucket.key, b""))

    def dump_bytecode(self, bucket):
        self.code[bucket.key] = bucket.bytecode_to_string()


templating.Environment = functools.partial(Environment, bytecode_cache=Compiled())
with html._templates(None, Charts([]), templating.folders("site", None)) as site:
    for name in site.list_templates(["html"]):
        site.get_template(name)

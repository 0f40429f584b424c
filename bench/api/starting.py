"""init: a first file of questions, and the workflows that run it."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bench.api import values
from bench.api.keywords import AnyPath
from bench.api.registry import load_registry
from bench.errors import UserError, explained, unknown
from bench.files import bundled


class Starter(NamedTuple):
    source: Path
    name: str
    edit: str  # What the user must do to it.
    options: tuple[str, ...] = ()


STARTERS = {
    "accuracy": Starter(
        bundled("templates") / "init" / "questions.csv", "questions.csv", "Put your own questions and answers in it"
    ),
    "quality": Starter(
        bundled("questions") / "sample.yaml", "queries.yaml", "Put your own queries in it", ("--quality",)
    ),
    "visibility": Starter(
        bundled("questions") / "template.yaml", "visibility.yaml", "Fill in the four vars at its top"
    ),
}


PAGES_WORKFLOW = ".github/workflows/askbench.yml"
CI_WORKFLOW = ".github/workflows/askbench-ci.yml"
TEMPLATES = {PAGES_WORKFLOW: "workflow.yml.jinja", CI_WORKFLOW: "ci.yml.jinja"}
MOST_SHARDS = 256


def _workflow(template: str, settings: Mapping[str, object]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(bundled("templates") / "init")
    # GitHub and bash both have their own uses for braces.
    jinja = Environment("<%", "%>", "<=", "=>", "<#", "#>", trim_blocks=True, undefined=StrictUndefined, loader=loader)
    return jinja.get_template(template).render(settings).rstrip() + "\n"


@explained
def init(
    kind: str,
    folder: AnyPath = ".",
    *,
    pages: bool = False,
    ci: bool = False,
    shards: int = 1,
    anonymise: bool = False,
    anonymise_providers: bool = False,
) -> list[Path]:
    """Write a starter question file, and give the new files.

    `pages` adds a workflow that publishes each week, and `ci` one that gates pull requests.
    """
    if kind not in STARTERS:
        raise unknown("kind", kind, STARTERS)
    starter, where = STARTERS[kind], values.as_option("folder", values.path, folder)
    shards = values.as_option("shards", values.at_least(1), shards)
    hiding = [
        flag for flag, is_on in (("--anonymise", anonymise), ("--anonymise-providers", anonymise_providers)) if is_on
    ]
    workflows = [name for name, is_on in ((PAGES_WORKFLOW, pages), (CI_WORKFLOW, ci)) if is_on]
    if shards > 1 and not pages:
        raise UserError("--shards is a setting of the workflow that publishes. Add --pages.")
    if hiding and not workflows:
        raise UserError("--anonymise is a setting of a workflow. Add --pages or --ci.")
    if shards > MOST_SHARDS:
        raise UserError(f"GitHub runs at most {MOST_SHARDS} jobs in a matrix. Give fewer --shards.")
    for wanted in (where / name for name in workflows or [starter.name]):
        if wanted.exists():
            raise UserError(f"{wanted} is already there, and is left as it is. Move it, or name another folder.")

    keys = dict.fromkeys(vendor.key_vars[0] for vendor in load_registry().catalog.vendors.values() if vendor.key_vars)
    files = {
        starter.name: starter.source.read_text(encoding="utf-8"),
        ".env.example": "# Copy this to .env, and fill in the keys that you have.\n" + "".join(f"{k}=\n" for k in keys),
        ".gitignore": ".env\n",
    }
    if workflows:
        arguments = shlex.join([starter.name, *starter.options])
        settings = {"arguments": arguments, "hiding": " ".join(hiding), "shards": shards, "keys": keys}
        files |= {name: _workflow(TEMPLATES[name], settings) for name in workflows}
        files[".gitignore"] += "/runs/\n"  # Trial runs are not to be pushed by accident: they hide no name.
    new = {where / name: text for name, text in files.items() if not (where / name).exists()}
    for path, text in new.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    return list(new)

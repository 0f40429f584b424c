"""init: a first file of questions, and the workflows that run it."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from bench.api import values
from bench.api.display import Display
from bench.api.from_documents import DEFAULT_COUNT, DocumentsDraft, draft_from_documents
from bench.api.from_site import SiteDraft, draft_from_site
from bench.api.keywords import AnyPath
from bench.api.registry import load_registry
from bench.api.writing import WritingOptions
from bench.errors import UserError, explained, unknown, warn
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
PRIVATE = (".env", "/runs/", "/askbench-replies/")  # Keys, and replies that hide no name.


def _workflow(template: str, settings: Mapping[str, object]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(bundled("templates") / "init")
    # GitHub and bash both have their own uses for braces.
    jinja = Environment("<%", "%>", "<=", "=>", "<#", "#>", trim_blocks=True, undefined=StrictUndefined, loader=loader)
    return jinja.get_template(template).render(settings).rstrip() + "\n"


class Started(NamedTuple):
    written: list[Path]
    advice: str  # What to do with a file that was drafted by a model.


@explained
def init(
    kind: str,
    folder: AnyPath = ".",
    *,
    from_: AnyPath | None = None,
    source: AnyPath | None = None,
    writer: str | None = None,
    count: int | None = None,
    since: str | timedelta | None = None,
    reader: str | None = None,
    keep_known: bool = False,
    max_cost: float | None = None,
    allow_private: bool = False,
    config: AnyPath | None = None,
    pages: bool = False,
    ci: bool = False,
    shards: int = 1,
    anonymise: bool = False,
    anonymise_providers: bool = False,
    anonymise_brand: bool = False,
) -> list[Path]:
    """Write a starter question file, and give the new files.

    `from_`, or its other name `source`, is what the model `writer` drafts the file from: for visibility a site, and
    for accuracy also a folder, a file, a sitemap or a feed.
    `pages` adds a workflow that publishes each week, and `ci` one that gates pull requests.
    """
    display = Display()
    started = start(
        kind,
        folder,
        display,
        source=source if from_ is None else from_,
        pages=pages,
        ci=ci,
        shards=shards,
        anonymise=anonymise,
        anonymise_providers=anonymise_providers,
        anonymise_brand=anonymise_brand,
        writer=writer,
        count=count,
        since=since,
        reader=reader,
        keep_known=keep_known or None,
        max_cost=max_cost,
        allow_private=allow_private or None,
        config=config,
    )
    if started.advice:
        display.say(started.advice)
    return started.written


def start(
    kind: str,
    folder: AnyPath,
    display: Display,
    *,
    source: AnyPath | None = None,
    pages: bool = False,
    ci: bool = False,
    shards: int = 1,
    anonymise: bool = False,
    anonymise_providers: bool = False,
    anonymise_brand: bool = False,
    **writing: Any,
) -> Started:
    if kind not in STARTERS:
        raise unknown("kind", kind, STARTERS)
    starter, where = STARTERS[kind], values.as_option("folder", values.path, folder)
    shards = values.as_option("shards", values.at_least(1), shards)
    switches = {
        "--anonymise": anonymise,
        "--anonymise-providers": anonymise_providers,
        "--anonymise-brand": anonymise_brand,
    }
    hiding = [flag for flag, is_on in switches.items() if is_on]
    workflows = [name for name, is_on in ((PAGES_WORKFLOW, pages), (CI_WORKFLOW, ci)) if is_on]
    if shards > 1 and not pages:
        raise UserError("--shards is a setting of the workflow that publishes. Add --pages.")
    if hiding and not workflows:
        raise UserError("--anonymise is a setting of a workflow. Add --pages or --ci.")
    if shards > MOST_SHARDS:
        raise UserError(f"GitHub runs at most {MOST_SHARDS} jobs in a matrix. Give fewer --shards.")
    options = WritingOptions.of(writing)
    if source is None:
        for name in (name for name, value in writing.items() if value is not None):
            raise UserError(f"--{name.replace('_', '-')} is a setting of --from. Add --from and what to draft from.")
    elif kind == "quality":
        raise UserError("--from drafts only a visibility file or an accuracy file. Drop it, or name one of those.")
    elif kind == "visibility":
        for name in (name for name in ("since", "reader", "keep_known") if writing.get(name) is not None):
            raise UserError(f"--{name.replace('_', '-')} is a setting of `init accuracy --from`. Drop it.")
    elif writing.get("count") is None:
        options = replace(options, count=DEFAULT_COUNT)
    # A workflow can be added to a question file that is already there.
    for name in workflows if workflows and source is None else [starter.name, *workflows]:
        if os.path.lexists(where / name):
            raise UserError(f"{where / name} is already there, and is left as it is. Move it, or name another folder.")

    draft: SiteDraft | DocumentsDraft | None = None
    if source is not None:
        _check_writable(where)
        named = values.as_option("from", values.text, os.fspath(source) if isinstance(source, os.PathLike) else source)
        draft = (draft_from_site if kind == "visibility" else draft_from_documents)(named, options, display)
    keys = dict.fromkeys(name for vendor in load_registry().catalog.vendors.values() for name in vendor.usual_vars)
    files = {
        starter.name: draft.text if draft else starter.source.read_text(encoding="utf-8"),
        ".env.example": "# Copy this to .env, and fill in the keys that you have.\n" + "".join(f"{k}=\n" for k in keys),
        ".gitignore": "".join(f"{name}\n" for name in PRIVATE),
    }
    if workflows:
        arguments = shlex.join([starter.name, *(draft.run_options if draft else starter.options)])
        settings = {"arguments": arguments, "hiding": " ".join(hiding), "shards": shards, "keys": keys}
        settings["max_cost"] = draft.max_cost if draft else 0
        files |= {name: _workflow(TEMPLATES[name], settings) for name in workflows}
        _warn_of_what_git_would_add(where / ".gitignore")
    new = {where / name: text for name, text in files.items() if not os.path.lexists(where / name)}
    if draft and where / starter.name not in new:
        raise UserError(f"{where / starter.name} appeared meanwhile, and is left as it is. Move it, and try again.")
    for path, text in new.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    return Started(list(new), draft.advice(where / starter.name) if draft else "")


def _warn_of_what_git_would_add(ignore: Path) -> None:
    """A workflow's folder is about to be pushed, and a .gitignore that is already there is never changed."""
    if ignore.is_file():
        ignored = {line.strip(" /") for line in ignore.read_text(encoding="utf-8-sig", errors="replace").splitlines()}
        if lacking := [name for name in PRIVATE if name.strip("/") not in ignored]:
            warn(f"Before you push, make sure that {ignore} covers these, which are private: {' '.join(lacking)}")


def _check_writable(folder: Path) -> None:
    """Find out before the writer is paid, and without making the folder."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UserError(f"{nearest} is not a folder that you can write to. Name another folder.")

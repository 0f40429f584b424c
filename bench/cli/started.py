"""What init tells the user to do next."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from bench.api import options, starting, values
from bench.api.display import typed

SETTINGS = """
Push that folder as the top of a GitHub repository. Then, in the repository's Settings:

  - Secrets and variables > Actions > Variables: set ASKBENCH_SOURCE to the repository that askbench is
    installed from, in the form git+https://github.com/OWNER/askbench@TAG.
  - Secrets and variables > Actions > Secrets: add your keys, under their names in .env.example."""
PAGES_SETTINGS = """\
  - For alerts in Slack, add the secret SLACK_WEBHOOK_URL too.
  - Pages: set Source to GitHub Actions."""
AFTER_PAGES = """
Wrote {path}.
It runs each Monday, or by hand from the Actions tab. What it asks and what it may spend are at the top of the file."""
AFTER_CI = """
Wrote {path}.
Each push to the main branch is measured and stored, and each pull request is measured and compared with that.
Both are paid for. What they ask, what they may spend and the gate are at the top of the file.
A pull request from a fork gets no secrets, so it is not measured, and its job summary says so."""


def started_lines(started: starting.Started, given: Mapping[str, Any]) -> Iterator[str]:
    starter, folder = starting.STARTERS[given["kind"]], values.path(given["folder"])
    if started.advice:
        yield started.advice
    elif (questions := folder / starter.name) in started.written:
        where = "" if folder == Path() else f", in {folder}"
        yield f"Wrote {questions}. {starter.edit}, and copy .env.example to .env for your keys. Then{where}:\n"
        for command in ("check", "run"):
            yield f"    {typed(['askbench', command, starter.name, *starter.options])}"
    else:
        yield f"{questions} is already there, and is left as it is."
    pages, ci = given.get("pages", False), given.get("ci", False)
    if pages:
        yield AFTER_PAGES.format(path=folder / starting.PAGES_WORKFLOW)
    if ci:
        yield AFTER_CI.format(path=folder / starting.CI_WORKFLOW)
    if pages or ci:
        yield f"{SETTINGS}\n{PAGES_SETTINGS}" if pages else SETTINGS
    if given.keys() & {each.name for each in fields(options.Hiding)}:
        yield _what_stays_private(pages, ci, int(given.get("shards", 1)))


def _what_stays_private(pages: bool, ci: bool, shards: int) -> str:
    in_public = []
    if pages:
        in_public.append("it refuses to run in shards" if shards > 1 else "it keeps none, so the site has no history")
    if ci:
        in_public.append("it refuses to measure pull requests")
    return (
        "\nOnly what is published is anonymised: your question file and the run folders are not.\n"
        f"Run folders are kept only in a private repository. In a public one {', and '.join(in_public)}."
    )

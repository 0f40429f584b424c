"""init visibility --from: a question file drafted from a site, and the commands that run it."""

import math
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.api import running
from bench.api.display import Display, typed
from bench.api.options import CheckOptions
from bench.api.registry import load_registry
from bench.api.writing import WritingOptions, paying
from bench.errors import UserError, warn
from bench.files import bundled, config
from bench.files.prompts import bundled_prompt
from bench.files.yamltext import read_yaml
from bench.jobs.visibility.drafting import document, profile, questions
from bench.jobs.visibility.drafting.profile import Profile
from bench.jobs.visibility.drafting.questions import BRANDED, UNBRANDED, QuestionKind
from bench.records import Question
from bench.render.report.wording import counted, dollars, listed
from bench.run.llm import keyed_model
from bench.run.prompts import fill_prompt
from bench.run.transport.store import Store
from bench.run.website import Website, addresses_for, read_website
from bench.run.writer import Assignment, OverBudget, UnusableReply, Writer, WriterError, choose_writer

MOST_QUESTIONS = 500
EXTRA_BATCHES = 3  # For each kind of question, to replace those that are dropped.
# For estimates. The tokens allow for a model that thinks before it writes.
PROFILE_TOKENS, QUESTION_TOKENS, QUESTIONS_PROMPT_CHARS = 2500, 60, 3000
MARGIN = 1.5  # Answers vary in price, and confirming a fact adds verdicts.
FIXES = {UnusableReply: "Try another --writer", OverBudget: "Run this again with a higher --max-cost"}


@dataclass(frozen=True)
class SiteDraft:
    text: str
    name: str
    summary: str  # What the file holds, and what is left to do in it.
    run_options: tuple[str, ...]
    estimated_usd: float

    @property
    def max_cost(self) -> int:
        return max(1, math.ceil(self.estimated_usd * MARGIN))

    def advice(self, file: Path) -> str:
        """The paths are from where the user stands, since .env and askbench.yaml are read from there."""
        runs, report = file.parent / "runs" / self.name, file.parent / "report.pdf"
        run = ["askbench", "run", file, *self.run_options, "--max-cost", self.max_cost, "--out", runs / "{date}"]
        return (
            f"Wrote {file}{self.summary}\n\n"
            f"Then ask the engines, for about {dollars(self.estimated_usd)}, and make the report. "
            "Repeat both each week for a trend:\n\n"
            f"    {typed(run)}\n"
            f"    {typed(['askbench', 'report', runs / '*', '--client', '--out', report])}"
        )


def draft_from_site(source: str, options: WritingOptions, display: Display) -> SiteDraft:
    if options.count > MOST_QUESTIONS:
        raise UserError(f"--count can be at most {MOST_QUESTIONS}: beyond that a model only repeats itself.")
    addresses, cache_dir = addresses_for(source), config.cache_dir()
    catalog = load_registry().catalog.configured(config.load_config(options.config))
    writer = choose_writer(options.writer, catalog, Store(cache_dir), options.max_cost)
    site = read_website(addresses, cache_dir, allow_private=options.allow_private)
    display.say("\n  ".join([f"Read {counted(len(site.pages), 'page')}:", *(page.url for page in site.pages)]))
    text, summary = _by_writer(site, writer, options.count, display) if writer else _by_hand(site)

    judge = str(writer.model) if writer and not keyed_model("judge") else None
    run_options = [
        *(["--judge", judge] if judge else []),
        *(["--config", str(options.config)] if options.config else []),
        *(["--allow-private"] if options.allow_private or site.is_private else []),
    ]
    usd = _estimate(text, judge, options.config, is_unfinished=writer is None)
    return SiteDraft(text, document.set_name(site.address), summary, tuple(run_options), usd)


def _estimate(text: str, judge: str | None, config_file: Path | None, *, is_unfinished: bool) -> float:
    """Plan a run of the draft. This also has our own reader load it before it is written."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "visibility.yaml")
        file.write_text(text, encoding="utf-8")
        stand_ins = {"brand": "Acme", "category": "tools", "audience": "buyers"} if is_unfinished else None
        given = {"judge": judge, "config": config_file, "set": stand_ins, "out": Path(scratch, "run")}
        # Next week the cache will hold no answer, so today's are not counted on.
        options = CheckOptions.of({**given, "fresh": True, "max_calls": sys.maxsize})
        return running.check(file, options, Display()).estimated_usd


def _by_hand(site: Website) -> tuple[str, str]:
    found = profile.from_metadata(site)
    text = document.unfinished(site, found, read_yaml(bundled("questions") / "template.yaml").value)
    is_foreign = found.language and not found.language.lower().startswith("en")
    left = [
        "under vars, fill in the category and the audience; nothing is asked until you do",
        f"under vars, check the brand, which the site gives as “{found.name}”" if found.name else "fill in the brand",
        "translate the questions, which are in English" if is_foreign else "",
        "if you like, add your rivals under competitors, and what is true of you under facts",
        "put the key of at least one answer engine in .env (see .env.example)",
    ]
    steps = "".join(f"\n  - {step}" for step in left if step)
    return text, (
        f", with the template's questions, as no model's key is set. What is left to do:\n{steps}\n\n"
        "To have a model draft it all instead, delete the file, set OPENAI_API_KEY, ANTHROPIC_API_KEY or "
        "GEMINI_API_KEY, and run this command again."
    )


def _by_writer(site: Website, writer: Writer, count: int, display: Display) -> tuple[str, str]:
    prompt = fill_prompt(bundled_prompt("write_profile"), profile.inputs(site))
    reading = Assignment(prompt, partial(profile.parse, site), profile.SCHEMA, PROFILE_TOKENS)
    most_unbranded, most_branded = questions.shares(count)
    batches = [size for wanted in (most_unbranded, most_branded) for size in questions.batch_sizes(wanted)]
    with paying(writer, reading, [(QUESTIONS_PROMPT_CHARS, size * QUESTION_TOKENS) for size in batches], display):
        try:
            found = writer.write(reading)
            unbranded = _questions(writer, UNBRANDED, found, most_unbranded)
            if not unbranded:
                raise UnusableReply(f"The writer {writer.model} gave no usable question that names no brand.")
            if len(unbranded) < most_unbranded:
                most_branded = len(unbranded) // questions.UNBRANDED_PER_BRANDED
            branded = _questions(writer, BRANDED, found, most_branded)
        except WriterError as error:
            fix = FIXES.get(type(error), "Mend that, and run this again")
            raise WriterError(f"{error}\nNothing was written. {fix}: usable replies are cached for a week.") from None
    if (written := len(unbranded) + len(branded)) < count:
        warn(f"Only {written} of the {count} questions could be written. Add your own, or try another --writer.")
    text = document.drafted(site, found, [*unbranded, *branded], str(writer.model))
    return text, _summary(found, len(unbranded), len(branded))


def _questions(writer: Writer, kind: QuestionKind, found: Profile, wanted: int) -> list[Question]:
    kept: list[Question] = []
    for batch in range(1, len(questions.batch_sizes(wanted)) + EXTRA_BATCHES + 1):
        if (missing := wanted - len(kept)) <= 0:
            break
        prompt = fill_prompt(bundled_prompt(kind.prompt), questions.inputs(kind, found, missing, kept, batch))
        tokens = questions.batch_sizes(missing)[0] * QUESTION_TOKENS
        try:
            offered = writer.write(Assignment(prompt, partial(questions.parse, kind), kind.schema, tokens))
        except (UnusableReply, OverBudget) as error:
            if kind is UNBRANDED and not kept:
                raise
            warn(str(error))
            break
        kept += questions.usable(kind, found, offered, kept)
    return questions.spread(kind, kept, wanted)


def _summary(found: Profile, unbranded: int, branded: int) -> str:
    rivals, dropped = [rival.name for rival in found.brand.competitors], found.unsupported_facts
    lines = {
        "Brand": ", ".join(term.term for term in found.brand.brand_terms),
        "Category": found.category,
        "Audience": found.audience or "not given",
        "Rivals": listed(rivals, most=profile.MOST_RIVALS) or "none suggested",
        "Questions": f"{unbranded} that name no brand, and {branded} that name yours",
        "Facts": f"{counted(len(found.facts), 'draft')}; one counts once you confirm it in the file"
        + (f" ({dropped} dropped, because the quote is not in the page)" if dropped else ""),
    }
    table = "".join(f"\n  {label:<11}{value}" for label, value in lines.items())
    return f". A model drafted it, so read it through.\n{table}"

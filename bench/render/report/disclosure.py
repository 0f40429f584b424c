"""What may be shown. Scored sets pass through here before any section, chart, file name or download is made.

A redacted set is built anew from the fields that are named here, so a field that nobody thought of is left out.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from bench.errors import warn
from bench.files.prompts import bundled_texts
from bench.files.questions import authorship
from bench.files.questions.brands import brand_warnings
from bench.files.runs.charges import Bills
from bench.records import (
    Answer,
    Exit,
    Grading,
    Key,
    Price,
    Provider,
    Question,
    QuestionSet,
    Requirement,
    Run,
    SetPlan,
    Settling,
    Source,
    Variant,
    digest,
)
from bench.render.job import Scoring
from bench.render.metric import Context, Metric, Remark
from bench.render.periods import Measurement
from bench.render.report import statuses
from bench.render.report.aliases import Aliases, Distinct, Policy
from bench.render.report.prompts import Withheld, prompt_of, short_hash
from bench.render.rows import Row, Values
from bench.render.scoring import columns_of
from bench.render.study import Evidence, ScoredSet
from bench.text.links import parse_link

WITHHELD = "withheld"
PROTECTED = "Its authors ask that this set never be published, so its text and its answers are left out."
ANONYMISED = "This report is anonymised: names are replaced, and the answers' text is left out. No number is changed."
UNQUOTED_WARNING = (
    "The brand settings hold a name with a comma, or a competitor whose terms leave out its name. "
    "Run this without --anonymise to see which, and how it is read."
)


def disclosed(sets: Sequence[ScoredSet], policy: Policy) -> list[ScoredSet]:
    return disclosure(sets, policy)[0]


def disclosure(sets: Sequence[ScoredSet], policy: Policy) -> tuple[list[ScoredSet], Callable[[str], str]]:
    """The sets as they may be shown, and a function that masks any other text with the same stand-ins."""
    anonymous = policy.rivals or policy.providers
    shown = list(sets)
    mask: Callable[[str], str] = str
    if anonymous or any(each.plan.set.protected for each in sets):
        aliases = Aliases(sets, policy)
        mask = aliases.text
        names = Distinct(mask).of(each.name for each in sets)
        shown = [
            Redactor(each, names[each.name], aliases, anonymous).redacted()
            if anonymous or each.plan.set.protected
            else each
            for each in sets
        ]
    warn_of_brand_settings([each.plan for each in sets], policy)
    for each in shown:
        for text in (*statuses.left_out(each, newer=False), *statuses.left_out(each, newer=True)):
            warn(f"{each.name}: {text}" if len(shown) > 1 else text)
    return shown, mask


def warn_of_brand_settings(plans: Sequence[SetPlan], policy: Policy) -> None:
    for warning in (warning for plan in plans for warning in brand_warnings(plan.set)):
        warn(UNQUOTED_WARNING if policy.rivals else warning)


class Redactor:
    def __init__(self, scored: ScoredSet, name: str, aliases: Aliases, anonymous: bool) -> None:
        self._scored, self._name, self._aliases, self._anonymous = scored, name, aliases, anonymous
        self._protected = scored.plan.set.protected
        questions = scored.plan.set.questions
        texts = Distinct(aliases.text).of(question.text for question in questions if not self._protected)
        slices = {
            part for own in scored.measurements.values() for each in own for row in each.rows for part in row.slices
        }
        in_rows = (part.removeprefix("group:") for part in slices if part.startswith("group:"))
        self._groups = Distinct(aliases.text).of(sorted({*in_rows, *(question.group for question in questions)}))
        self._questions = {
            question.text: Question(
                text=texts.get(question.text, f"Question {number}"),
                id=f"q{number}" if anonymous else question.id,
                group=self._groups[question.group],
                references=(WITHHELD,) if question.references else (),
            )
            for number, question in enumerate(questions, 1)
        }
        self._columns_slices = Distinct(aliases.text)
        self._in_sweeps = Distinct(aliases.text)
        self._providers = Distinct(aliases.provider).of(scored.history)
        self._versions: dict[Hashable, str] = {}
        self._periods = Distinct(aliases.text).of(scored.all_periods)
        self._metrics = {metric.name: self._metric(metric) for metric in scored.metrics}
        self._columns = columns_of(list(self._metrics.values()))
        shown: dict[str, Callable[[str], str]] = {"word": str, "label": self._label, "model": aliases.model}
        shown |= {"claim": aliases.claim, "rival": aliases.rival}
        shown |= {} if self._protected else {"site": aliases.site, "page": aliases.page}
        facts = [fact for scoring in scored.scorings for fact in scoring.job.facts]
        self._facts = {fact.name: shown[fact.kind] for fact in facts if fact.kind in shown}
        self._own_words = {"timeout", *(word.replace("_", " ") for fact in facts for word in fact.vocabulary)}

    def redacted(self) -> ScoredSet:
        scored, providers = self._scored, self._providers
        measured = {providers[name]: list(map(self._measurement, each)) for name, each in scored.measurements.items()}
        spend = {(providers[name], role): bills for (name, role), bills in scored.spend.items() if name in providers}
        return ScoredSet(
            name=self._name,
            plan=self._plan(scored.plan),
            scorings=[self._scoring(each) for each in scored.scorings],
            options=scored.options,
            all_periods=list(self._periods.values()),
            measurements=dict(sorted(measured.items())),
            spend=defaultdict(Bills, spend),
            evidence=self._evidence,
            chosen=self._periods.get(scored.chosen, ""),
            newest=self._periods.get(scored.newest, ""),
            withheld=PROTECTED if self._protected else ANONYMISED,
            subject=scored.subject and self._aliases.subject(scored.subject),
            market=self._aliases.text(scored.market),
            language=self._aliases.text(scored.language),
            family=self._aliases.text(scored.family),
        )

    def _metric(self, metric: Metric) -> Metric:
        if metric.in_users_words and self._anonymous:
            masked = {
                field: self._aliases.text(getattr(metric, field)) for field in ("name", "label", "task", "audits")
            }
            return replace(metric, **masked, definition="A standard of the user's own, whose text is withheld.")  # type: ignore[arg-type]
        return metric.about(self._aliases.rival(metric.rival)) if metric.rival else metric

    def _scoring(self, scoring: Scoring) -> Scoring:
        headlines = [replace(each, metric=self._metrics[each.metric.name]) for each in scoring.headlines]
        return replace(scoring, metrics=[self._metrics[each.name] for each in scoring.metrics], headlines=headlines)

    def _slice(self, part: str) -> str:
        if part.startswith("group:"):
            return f"group:{self._groups[part[6:]]}"
        return self._columns_slices(part) if ":" in part else part

    def _plan(self, plan: SetPlan, *, versioned: bool = False) -> SetPlan:
        old = plan.set
        questions = QuestionSet(
            self._name,
            tuple(self._question(question, versioned) for question in old.questions),
            instruction=old.instruction and self._version(old.instruction),
            about=authorship.anonymous(old.about) if self._anonymous else old.about,
            rubric=old.rubric,
            metrics=old.metrics,
        )
        gradings = tuple(map(self._grading, plan.gradings))
        providers = tuple(self._providers[name] for name in plan.providers)
        selections = tuple(
            replace(each, groups=tuple(self._groups.get(name) or self._aliases.text(name) for name in each.groups))
            for each in plan.selections
        )
        # Which engines take an instruction, and what their adapters add to it, would tell them apart.
        sent = {} if self._aliases.hides_providers else plan.instructions
        return SetPlan(
            questions,
            providers,
            plan.repeats,
            gradings,
            origin="" if self._anonymous else plan.origin,
            limit=plan.limit,
            shard=plan.shard,
            whole=plan.whole,
            loading=None if self._anonymous else plan.loading,
            selections=selections,
            settling=plan.settling and self._settling(plan.settling),
            takes_country={self._providers[name]: plan.takes_country.get(name, True) for name in plan.providers},
            instructions={
                self._providers[name]: text and (questions.instruction or self._aliases.text(text))
                for name, text in sent.items()
                if name in plan.providers
            },
        )

    def _settling(self, old: Settling) -> Settling:
        shown = self._providers
        return Settling(
            providers=tuple(sorted(shown[name] for name in old.providers)),
            looks=old.looks,
            points=old.points,
            scale=old.scale,
            prefer=old.prefer,
            metric=self._metrics[old.metric].name if old.metric in self._metrics else "",
            judges={(each := self._grading(Grading(*pair))).metric: each.judge for pair in old.judges.items()},
            looked=old.looked,
            left=dict(
                sorted(
                    (shown[name], Exit(each.questions, shown.get(each.behind, ""))) for name, each in old.left.items()
                )
            ),
            choice=old.choice and shown[old.choice],
            ended=old.ended,
        )

    def _grading(self, grading: Grading) -> Grading:
        own = self._metrics.get(grading.metric)
        task = own.task if own and own.in_users_words else grading.metric
        about = self._version(grading.about) if self._anonymous and grading.about else grading.about
        return Grading(task, self._aliases.model(grading.judge), self._prompt_name(grading.prompt), about)

    def _prompt_name(self, name: str) -> str:
        """A plugin's prompt is named after its task, and has a hash after a hyphen."""
        return self._aliases.text(name) if "-" in name else name

    def _prompt(self, text: str) -> str:
        """Our own prompts name nobody. Another may name anybody, including those that no mask knows."""
        return Withheld(short_hash(text)) if self._anonymous and text not in bundled_texts() else text

    def _price(self, price: Price) -> Price:
        name = self._providers.get(price.name, "") if price.role == "provider" else self._aliases.model(price.name)
        if self._aliases.hides_providers:  # A fee is named after its vendor, and a figure can give one away.
            return Price(price.role, name, "", None)
        per = self._aliases.without_rivals(price.per)  # A fee's name has a dot, but is no site.
        return Price(price.role, name, per, price.usd)

    def _question(self, question: Question, versioned: bool) -> Question:
        shown = self._questions[question.text]
        return replace(shown, references=(self._version(frozenset(question.references)),)) if versioned else shown

    def _version(self, text: Hashable) -> str:
        """Stand in for a text with a number, which is enough to tell whether it changed between periods."""
        return self._versions.setdefault(text, f"({WITHHELD} text {len(self._versions) + 1})")

    def _context(self, context: Context) -> Context:
        old = context.run
        named = (name for name in context.plan.providers if f"provider:{name}" in old.requirements)
        recorded = {f"provider:{self._providers[name]}": Requirement() for name in named}
        run = Run(
            created_at="",
            period=self._periods[old.period],
            purpose=old.purpose,
            seed=old.seed,
            sets=(),
            providers={self._providers[name]: self._provider(old.providers[name]) for name in context.plan.providers},
            reader=self._aliases.model(old.reader),
            reader_budget=old.reader_budget,
            searches=old.searches,
            prompts={self._prompt_name(name): self._prompt(text) for name, text in old.prompts.items()},
            plugins=() if self._anonymous else old.plugins,
            requirements=recorded if self._anonymous else old.requirements,
            prices=tuple(map(self._price, old.prices)),
        )
        return Context(run, self._plan(context.plan, versioned=True), context.tasks)

    def _provider(self, provider: Provider) -> Provider:
        if not self._anonymous:
            return provider
        vendor = "" if self._aliases.hides_providers else provider.vendor  # Only compared with the judge's.
        # Enough to show that the settings changed between periods, and salted so that they cannot be guessed.
        settings = {"hash": digest([self._aliases.salt, provider.settings])[:8]}
        if not self._aliases.hides_providers and (prompt := prompt_of(provider)):
            settings |= {
                "reader": self._aliases.model(str(provider.settings["reader"])),
                "prompt": self._prompt(prompt),
            }
        return Provider(vendor, provider.kind, settings, variant=provider.variant and self._variant(provider.variant))

    def _variant(self, variant: Variant) -> Variant:
        """A setting's name or value can give a vendor away, so then it is told only that there was a sweep."""
        if self._aliases.hides_providers:
            return Variant("")
        mask = self._in_sweeps
        settings = {
            mask(name): mask(each) if isinstance(each, str) else each for name, each in variant.settings.items()
        }
        return Variant(mask(variant.base), settings)

    def _measurement(self, old: Measurement) -> Measurement:
        rows, contexts = list(map(self._row, old.rows)), list(map(self._context, old.contexts))
        public = old.planned, old.usable, old.unasked, old.moving_alias, old.in_rounds
        return Measurement(self._periods[old.period], old.status, rows, contexts, *public)

    def _row(self, row: Row) -> Row:
        key = Key(self._name, self._questions[row.key.question].text, self._providers[row.key.provider], row.key.repeat)
        return Row(
            key=key,
            slices=tuple(map(self._slice, row.slices)),
            values=Values(self._columns, row.values.numbers),
            facts={name: tuple(map(show, row.facts[name])) for name, show in self._facts.items() if name in row.facts},
            at=row.at,
            call=row.call,
            failed=row.failed,
            date=row.date,
        )

    def _evidence(self, row: Row) -> Evidence:
        answer, remarks, _, source_kinds, _ = self._scored.evidence(row)
        links = [(parse_link(source.url), source.cited) for source in answer.sources if not self._protected]
        kept = Answer(
            set=row.key.set,
            question=row.key.question,
            provider=row.key.provider,
            model=answer.model and self._aliases.model(answer.model),
            sources=tuple(Source("", self._aliases.source(link), cited=cited) for link, cited in links if link),
            asked_at=row.date,
            latency_ms=answer.latency_ms,
            cost_usd=answer.cost_usd,
        )
        return Evidence(
            kept,
            [Remark(self._label(remark.label), remark.tone) for remark in remarks],
            source_kinds=lambda: [kind for kind, (link, _) in zip(source_kinds(), links, strict=False) if link],
        )

    def _label(self, label: str) -> str:
        """Sections count by our own words, and masking a part of one would give the masked name away."""
        return label if label.replace("_", " ") in self._own_words else self._aliases.text(label)

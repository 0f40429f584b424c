"""Seeded run folders of invented providers, for looking at pages and for timing them."""

import random

from bench.files.questions.brands import with_brand
from bench.files.runs.folder import RunFolder
from bench.files.runs.log import encode
from bench.jobs.quality.weights import FAMILIES
from bench.records import (
    Answer,
    Failure,
    Grading,
    Provider,
    Question,
    QuestionSet,
    Run,
    SetPlan,
    Source,
    Verdict,
    VerdictKey,
)
from bench.text.brands import Brand, Competitor
from bench.text.terms import Term
from tests.support import world

BRAND = Brand(
    ("acme.example",),
    (Term("Acme"),),
    ("founded in 2015",),
    tuple(Competitor(name, (Term(name),), (f"{name.lower()}.example",)) for name in ("Ledgerly", "Billfox")),
)
WORDS = "the ledger of a small firm closes each month when its bank feed and every invoice agree at last".split()  # noqa: SIM905
SITES = ["acme", "ledgerly", "billfox", "wiki", "forum", "news", "reviews", *(f"blog{n}" for n in range(30))]


def made_up_run(
    path,
    job,
    providers,
    questions,
    *,
    repeats=1,
    period="2026-01-01",
    text="",
    words=40,
    source_words=30,
    failing=0,
    unjudged=0.05,
):
    """`job` is accuracy, visibility or quality. A provider whose name has "broken" in it only fails.

    `failing` is the share of the others' calls that fail.
    """
    draw = random.Random(f"{job} {period}")
    asked = tuple(
        Question(
            f"{world.question(n)}{' Ask Acme.' * (job == 'visibility' and n % 3 == 0)}{text}",
            f"q{n}",
            ("north", "south", "east")[n % 3] + text[:40],
            (f"K{n}",) * (job == "accuracy"),
        )
        for n in range(questions)
    )
    gradings = tuple(Grading(name, "made-up") for family in FAMILIES.values() for name in family if job == "quality")
    question_set = with_brand(QuestionSet(job, asked), BRAND if job == "visibility" else Brand())
    kind = "search" if job == "accuracy" else "answer"
    run = Run(
        created_at=f"{period}T00:00:00Z",
        period=period,
        sets=(SetPlan(question_set, tuple(providers), repeats, gradings),),
        providers=dict.fromkeys(providers, Provider("made-up", kind)),
    )
    prose = [" ".join(draw.choices(WORDS, k=max(words, source_words))) for _ in range(50)]
    folder = RunFolder(path)
    path.mkdir(parents=True)
    folder.save(run)
    with folder.answers.path.open("wb") as answers, folder.verdicts.path.open("wb") as verdicts:
        for provider in providers:
            skill, price, pace = draw.uniform(0.3, 0.9), draw.choice([0.001, 0.005, 0.008, 0.05]), draw.uniform(5, 8)
            for repeat in range(1, repeats + 1):
                for n, question in enumerate(asked):
                    good = draw.random() < skill
                    gist = f"It is **K{n}**, says Acme [1]." if good else "Try *Ledgerly* or Billfox [2]."
                    sources = tuple(
                        Source(
                            f"https://{site}.example/page/{draw.randrange(200)}",
                            f"On {site}{text}",
                            draw.choice(prose)[: 5 * source_words] + f" K{n}" * (draw.random() < 0.2),
                        )
                        for site in draw.sample(SITES, 8)
                    )
                    said = {"answer": f"{gist} {draw.choice(prose)[: 5 * words]} {text}", "sources": sources}
                    said |= {"latency_ms": draw.lognormvariate(pace, 0.4), "cost_usd": price, "searched": True}
                    failed = {"error": Failure("provider", "server", f"HTTP 500{text}")}
                    answer = Answer(
                        set=job,
                        question=question.text,
                        provider=provider,
                        repeat=repeat,
                        call_id=f"{draw.getrandbits(128):032x}",
                        asked_at=run.created_at,
                        queries=(f"town {n % 50} code",),
                        **(failed if "broken" in provider or (failing and draw.random() < failing) else said),
                    )
                    answers.write(encode(answer))
                    for grading in (grading for grading in gradings if draw.random() > unjudged):
                        subject = grading.subject({}, question, answer)
                        key, value = (
                            VerdictKey(job, provider, repeat, grading.metric, grading.judge, subject),
                            min(10, draw.uniform(1, 6) + 5 * good),
                        )
                        verdicts.write(encode(Verdict(**key._asdict(), value=value)))
    return path

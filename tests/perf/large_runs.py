"""Rendering at size, on invented answers.

    python -m tests.perf.large_runs [aeb] [weeks] [accuracy]

Where answer-engine-benchmark is installed, its `aeb report` is measured on the same file.
"""

import json
import multiprocessing
import random
import shutil
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from bench.files.prompts import bundled_prompt
from bench.files.questions.brands import with_brand
from bench.files.runs.folder import RunFolder
from bench.files.runs.log import encode
from bench.jobs.visibility import stance
from bench.records import Answer, Grading, Provider, Question, QuestionSet, Run, SetPlan, Source, Verdict
from bench.tasks import JudgeInput
from bench.text.brands import Brand, Competitor
from bench.text.terms import Term
from tests.perf.measure import ASKBENCH, measure
from tests.perf.prose import RIVALS, Writer
from tests.support.made_up import made_up_run

ENGINES, GROUPS = ("north", "south", "east", "west"), ("discovery", "brand", "comparison", "trust")
BRANDS = ("Acme Analytics", "Borealis", "Cobaltine", "Dunmarrow", "Everwell")


def write_aeb(folder, answers=100_000, repeats=5):
    """Write a question file, and aeb's answers to it."""
    draw, brand = random.Random(0), BRANDS[0]
    asked = [f"Is {brand if n % 2 else 'software'} right for firm {n}?" for n in range(answers // 4 // repeats)]
    groups = {name: asked[at::4] for at, name in enumerate(GROUPS)}
    settings = {"ours": ["acme.example"], "brand_terms": [brand], "stale_markers": ["founded in 2015"]}
    (folder / "questions.yaml").write_text(json.dumps({**settings, "groups": groups}, indent=1))
    writer, distinct = Writer(draw, brand), set()
    with (folder / "answers.jsonl").open("w") as file:
        for group, question in [(name, text) for name in groups for text in groups[name]]:
            for engine, run in ((engine, run) for engine in ENGINES for run in range(1, repeats + 1)):
                text, urls, _ = writer.answer()
                distinct.update(urls)
                record = {"ts": "2026-01-01T00:00:00Z", "label": "baseline", "group": group, "question": question}
                record |= {"engine": engine, "model": "m", "run": run, "seconds": draw.randrange(300) / 10, "error": ""}
                record |= {"answer": text, "urls": urls, "usage": {}, "cost_usd": 0.01, "subscription": False}
                print(json.dumps(record | findings(record)), file=file)
    print(f"{answers:,} answers in aeb's format, with {len(distinct):,} distinct addresses", flush=True)


def findings(record):
    """aeb stores its scores on each line, though its report works them out again."""
    hosts = [url.split("/")[2].removeprefix("www.") for url in record["urls"]]
    ranks = [at for at, host in enumerate(hosts) if host == "acme.example"]
    found = {"mentioned": "Acme" in record["answer"], "cited": bool(ranks), "position": ranks[0] + 1 if ranks else None}
    ours = [record["urls"][at] for at in ranks]
    return {**found, "our_urls": ours, "domains_cited": hosts, "n_domains": len(hosts), "stale": []}


def write_weeks(folder, weeks):
    for brand in BRANDS:
        draw = random.Random(brand)
        writer = Writer(draw, brand)
        for week in range(weeks):
            write_week(folder / f"{brand}-{week}", brand, date(2026, 1, 5) + timedelta(weeks=week), draw, writer)


def write_week(path, name, day, draw, writer):
    """One brand's week: 60 questions by 4 engines by 3 repeats, with five rivals and a verdict for each mention."""
    rivals = tuple(Competitor(each, (Term(each),), (f"{each.split()[0].lower()}.example",)) for each in RIVALS)
    brand = Brand((f"{name.split()[0].lower()}.example",), (Term(name),), ("founded in 2015",), rivals)
    questions = tuple(
        Question(f"Is {'software' if n % 5 else name} right for firm {n}?", f"q{n}", GROUPS[n % 4]) for n in range(60)
    )
    asked, grading = with_brand(QuestionSet(name, questions), brand), Grading("stance", "made-up:judge", "stance", name)
    run = Run(
        created_at=f"{day}T00:00:00Z",
        period=str(day),
        sets=(SetPlan(asked, ENGINES, 3, (grading,)),),
        providers=dict.fromkeys(ENGINES, Provider("made-up", "answer")),
        prompts={"stance": bundled_prompt("stance")},
    )
    path.mkdir()
    (folder := RunFolder(path)).save(run)
    with folder.answers.path.open("wb") as answers, folder.verdicts.path.open("wb") as verdicts:
        for question, engine, repeat in ((q, engine, n) for q in questions for engine in ENGINES for n in (1, 2, 3)):
            text, urls, names = writer.answer()
            answer = Answer(
                set=name,
                question=question.text,
                provider=engine,
                repeat=repeat,
                call_id=f"{draw.getrandbits(128):032x}",
                asked_at=run.created_at,
                answer=text,
                sources=tuple(Source(url, "A guide to choosing software") for url in urls),
                queries=(f"best software for firm {question.id}",),
                searched=True,
                latency_ms=draw.lognormvariate(8, 0.4),
                cost_usd=0.01,
            )
            answers.write(encode(answer))
            if name in names:
                key = stance.TASK.key(grading, run.prompts, JudgeInput(asked, question, answer))
                said = {"grade": draw.choice(list(stance.STANCES)), "details": {"quote": f"firms choose {name} first"}}
                verdicts.write(encode(Verdict(**key._asdict(), **said)))


def apart(write, *args, **options):
    """Write the input in another process, or this one's memory would count as that of the next."""
    process = multiprocessing.get_context("spawn").Process(target=write, args=args, kwargs=options)
    process.start()
    process.join()


def aeb(folder):
    apart(write_aeb, folder)
    ours = measure(
        ASKBENCH, "render", "answers.jsonl", "--questions", "questions.yaml", "--format", "md,json", cwd=folder
    )
    print(f"{'askbench render':45}{ours}")
    if program := shutil.which("aeb"):
        theirs = measure(program, "report", "answers.jsonl", "questions.yaml", cwd=folder)
        print(f"{'aeb report':45}{theirs}\nratio of CPU: {ours.cpu / theirs.cpu:.2f} (aim: 0.7, under 250 MB)")
    else:
        print("For the ratio, put answer-engine-benchmark's `aeb` on PATH.")


def weeks(folder):
    costs = {}
    for count in (5, 52):
        (runs := folder / str(count)).mkdir()
        apart(write_weeks, runs, count)
        costs[count] = measure(ASKBENCH, "render", "*", "--out", folder / f"site-{count}", cwd=runs)
        print(f"{f'the whole site of {count} weeks by 5 brands':45}{costs[count]}", flush=True)
    print(f"ratio of time: {costs[52].seconds / costs[5].seconds:.1f} for {52 / 5} times the weeks (aim: 60 s, 500 MB)")


def accuracy(folder):
    apart(made_up_run, folder / "run", "accuracy", "abcdefgh", 4326, source_words=500)
    print(f"{'the site of 4,326 questions by 8 providers':45}{measure(ASKBENCH, 'render', 'run', cwd=folder)}")


def main(names):
    for work in (aeb, weeks, accuracy):
        if work.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                work(Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])

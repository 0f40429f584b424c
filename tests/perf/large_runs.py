"""Rendering and resuming at size, on invented answers.

    python -m tests.perf.large_runs

Where answer-engine-benchmark is installed, its `aeb report` is measured on the same file.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.perf.measure import ASKBENCH, measure
from tests.support.made_up import WORDS

ENGINES, REPEATS = ("openai", "gemini", "perplexity", "claude"), 5
SITES = ["acme.example", "docs.acme.example", "ledgerly.example", *(f"www.site{n}.example" for n in range(300))]


def write_visibility(folder, answers):
    """A question file, and aeb's answers to it: 2.8 kB each, in Markdown, with eight sources and two links."""
    draw = random.Random(0)
    asked = [f"Is {'Acme Analytics' if n % 2 else 'software'} right for firm {n}?" for n in range(answers // 20)]
    groups = {name: asked[at::4] for at, name in enumerate(("discovery", "brand", "comparison", "trust"))}
    settings = {"ours": ["acme.example"], "brand_terms": ["Acme Analytics"], "stale_markers": ["founded in 2015"]}
    (folder / "questions.yaml").write_text(json.dumps({**settings, "groups": groups}, indent=1))
    sentences = [" ".join(draw.choices(WORDS, k=18)).capitalize() + "." for _ in range(2000)]
    with (folder / "answers.jsonl").open("w") as file:
        for group, question in [(name, text) for name in groups for text in groups[name]]:
            for engine, run in ((engine, run) for engine in ENGINES for run in range(1, REPEATS + 1)):
                urls = [f"https://{site}/guides/{draw.randrange(200)}?utm_source=x" for site in draw.sample(SITES, 8)]
                brand = draw.choice(["Acme Analytics", "Ledgerly", "Billfox"])
                points = [f"- **{brand}**: {' '.join(draw.sample(sentences, 7))} [more]({url})" for url in urls[:2]]
                record = {"ts": "2026-01-01T00:00:00Z", "label": "baseline", "group": group, "question": question}
                record |= {"engine": engine, "model": "m", "run": run, "seconds": draw.randrange(300) / 10, "error": ""}
                record |= {"answer": "\n".join([*draw.sample(sentences, 5), *points]), "urls": urls, "usage": {}}
                print(json.dumps({**record, "cost_usd": 0.01, "subscription": False, **findings(record)}), file=file)


def findings(record):
    """aeb stores its scores on each line, though its report works them out again."""
    hosts = [url.split("/")[2].removeprefix("www.") for url in record["urls"]]
    ranks = [at for at, host in enumerate(hosts) if host.endswith("acme.example")]
    found = {"mentioned": "Acme" in record["answer"], "cited": bool(ranks), "position": ranks[0] + 1 if ranks else None}
    ours = [record["urls"][at] for at in ranks]
    return {**found, "our_urls": ours, "domains_cited": hosts, "n_domains": len(hosts), "stale": []}


def visibility(folder, answers):
    write_visibility(folder, answers)
    name = f"{answers:,} visibility answers, {(folder / 'answers.jsonl').stat().st_size / 1e6:.0f} MB"
    render = [ASKBENCH, "render", "--format", "md,json", "--out", "site"]
    print(f"{name}: render aeb's file {measure(*render, 'answers.jsonl', '--questions', 'questions.yaml', cwd=folder)}")
    if aeb := shutil.which("aeb"):
        print(f"{name}: aeb report        {measure(aeb, 'report', 'answers.jsonl', 'questions.yaml', cwd=folder)}")
    measure(ASKBENCH, "import", "answers.jsonl", "--questions", "questions.yaml", "--out", "ours", cwd=folder)
    print(f"{name}: render our folder {measure(*render, 'ours', cwd=folder)}")
    # As if `run` had made it, so that it can be resumed. With nothing left to ask, that is planning and the report.
    run = json.loads((folder / "ours/run.json").read_text())
    (folder / "ours/run.json").write_text(json.dumps({**run, "purpose": "", "providers": {}, "reader_budget": 24000}))
    resume = [ASKBENCH, "run", "questions.yaml", "--out", "ours", "--offline"]
    print(f"{name}: resume it         {measure(*resume, cwd=folder)}")


def simpleqa_sized(folder):
    # In another process, or this one's memory would count as the next one's.
    code = "from tests.support.made_up import *; from pathlib import Path; import sys; "
    code += "made_up_run(Path(sys.argv[1]), 'accuracy', 'abcdefgh', 4326, source_words=500)"
    subprocess.run([sys.executable, "-c", code, folder / "run"], check=True)
    print(f"4,326 questions x 8 providers, whole site: {measure(ASKBENCH, 'render', 'run', cwd=folder)}")


def main():
    for work, *more in ((visibility, 10_000), (visibility, 100_000), (simpleqa_sized,)):
        with tempfile.TemporaryDirectory() as folder:
            work(Path(folder), *more)


if __name__ == "__main__":
    main()

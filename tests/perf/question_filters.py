"""Count what the filters of `init accuracy --from` drop of people's questions.

Usage: python -m tests.perf.question_filters xquad.en.json
"""

import json
import sys
from collections import Counter
from pathlib import Path

from bench.jobs.accuracy.drafting import filters
from bench.text.sentences import sentence_ends


def quote_of(paragraph, answer):
    """XQuAD has no quotes, so the sentences that hold the answer stand in."""
    start, ends = answer["answer_start"], [stop.end() for stop in sentence_ends(paragraph)]
    first = max((end for end in ends if end <= start), default=0)
    last = min((end for end in ends if end >= start + len(answer["text"])), default=len(paragraph))
    return paragraph[first:last].strip()


def main(path):
    articles = json.loads(Path(path).read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    kept, counts = [], Counter()
    for at, paragraph in enumerate(paragraphs):
        for asked in paragraph["qas"]:
            text, answer = paragraph["context"], asked["answers"][0]
            candidate = filters.Candidate(asked["question"], answer["text"], quote_of(text, answer))
            counts["questions"] += 1
            counts["quote found in the wrong paragraph"] += filters.is_quoted(
                candidate.quote, paragraphs[at - 1]["context"]
            )
            if reason := filters.flaw(candidate, text, kept):
                counts[f"dropped: {reason}"] += 1
                print(f"{reason}: {candidate.question} ({candidate.answer})", file=sys.stderr)
            else:
                counts[f"kept, with {filters.overlap(candidate)} overlap"] += 1
                kept.append(candidate)
    for what, count in sorted(counts.items()):
        print(f"{count:>6}  {what}")


if __name__ == "__main__":
    main(sys.argv[1])

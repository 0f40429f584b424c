"""Can the judge be believed? Its verdicts beside the user's labels, and beside other judges'."""

from collections.abc import Iterator

from bench.render.metrics.accuracy import ACCURACY
from bench.render.metrics.metric import RATE, Headline, Job, Metric
from bench.render.metrics.second_opinions import LABEL, other_judges
from bench.render.report import wording
from bench.render.report.board import Board, estimate_cell
from bench.render.report.leaderboard import PROVIDER, count_cell
from bench.render.report.model import Block, Cell, Column, Finding, Note, Section, Table
from bench.render.report.wording import counted, listed
from bench.render.rows import Missing
from bench.render.stats.agreement import Pairs, agreement, corrected, corrected_by_other_labels, kappa
from bench.render.stats.estimates import Interval, rank_correlation, rate
from bench.render.stats.results import Estimate, question_means, value_pairs

CORRECTED = "accuracy_corrected"
FEWEST_LABELS = 10  # Of a provider's own. With fewer, the judge's errors on all providers stand in.
MOST_LISTED = 50


def sections(board: Board, job: Job) -> Iterator[Section]:
    if LABEL in job.metrics:
        yield Section("The judge against your labels", list(_against_labels(board)), lead=True)
    judged = next(each for each in board.set.jobs if each.verdicts and each.headlines)
    for judge, metric in zip(other_judges(board.set.plan, judged.verdicts), job.metrics, strict=False):
        if pairs := value_pairs(board.rows(), judged.headlines[0].metric, metric):
            yield Section(f"A second judge: {judge}", list(_against_judge(board, judged.headlines[0], metric, pairs)))


def corrected_accuracy(board: Board, provider: str | None) -> Estimate:
    rows, plain = board.rows(provider), board.estimate(ACCURACY, provider)
    pairs, means = value_pairs(rows, ACCURACY, LABEL), question_means(rows, ACCURACY)
    labelled = {row.key.question for row in rows if not isinstance(row.values[LABEL.name], Missing)}
    found = None
    if len(pairs) >= (FEWEST_LABELS if provider else 1):
        found = corrected([mean for question, mean in means.items() if question not in labelled], pairs)
    elif means:
        found = corrected_by_other_labels(list(means.values()), value_pairs(board.rows(), ACCURACY, LABEL))
    value, low, high = found or (None, None, None)
    return Estimate(value, low, high, plain.questions, plain.answers, plain.errors, plain.ungraded)


def _text(found: Interval | None, *, share: bool = True) -> str:
    if found is None:
        return "undefined"
    if share:
        return f"{wording.percent(found.value)} ({wording.interval(found.low, found.high, 'rate')})"
    return f"{found.value:.2f}" + ("" if found.low is None else f" ({found.low:.2f} to {found.high:.2f})")


def _against_labels(board: Board) -> Iterator[Block]:
    pairs = value_pairs(board.rows(), ACCURACY, LABEL)
    if not pairs:
        yield Note("None of your labels is for a graded answer of this set.", warning=True)
        return
    yield Finding(
        f"The judge agrees with {_text(agreement(pairs))} of your {counted(len(pairs), 'label')}. "
        f"Kappa is {_text(kappa(pairs), share=False)}."
    )
    for name, truth, said in (("passes", 0, "incorrect"), ("fails", 1, "correct")):
        if wrong := [[float(judged != label)] for judged, label in pairs if label == truth]:
            count = sum(map(sum, wrong))
            yield Note(
                f"False {name}: {count:.0f} of the {len(wrong):,} that you found {said}, or {_text(rate(wrong))}."
            )
    rows = [
        [
            Cell(provider or "All"),
            board.cell(ACCURACY, provider),
            estimate_cell(corrected_accuracy(board, provider), ACCURACY),
            count_cell(len(value_pairs(board.rows(provider), ACCURACY, LABEL))),
        ]
        for provider in [*board.order, *[None] * (len(board.providers) > 1)]
    ]
    caption = (
        f"Corrected for the judge's errors. A provider with under {FEWEST_LABELS} labels of its own is corrected by "
        "all the labels, as if the judge erred alike on everyone."
    )
    yield Table(caption, [PROVIDER, Column("By the judge"), Column("Corrected"), Column("Labels")], rows)
    yield from _disagreements(board)


def _disagreements(board: Board) -> Iterator[Table]:
    disputed = [row for row in board.rows() if {row.values[ACCURACY.name], row.values[LABEL.name]} == {0, 1}]
    rows = [
        [
            Cell(row.key.question, link=board.link(row.key.provider, question=row.key.question)),
            Cell(row.key.provider),
            Cell("false pass" if row.values[ACCURACY.name] else "false fail"),
        ]
        for row in disputed[:MOST_LISTED]
    ]
    columns = [
        Column("Question", numeric=False, names_row=True),
        *(Column(each, numeric=False) for each in ("Provider", "Judge")),
    ]
    if rows:
        yield Table(f"Where you disagree: {len(rows):,} of {len(disputed):,}. scores.csv has all.", columns, rows)


def _against_judge(board: Board, headline: Headline, other: Metric, pairs: Pairs) -> Iterator[Block]:
    if headline.metric.estimator is RATE:
        beyond_chance = _text(kappa(pairs), share=False)
        alike = f"agree on {_text(agreement(pairs))} of {counted(len(pairs), 'answer')}, with kappa {beyond_chance}"
    else:
        rho = rank_correlation(pairs, board.estimate(other).questions)
        alike = f"have a rank correlation of {_text(rho, share=False)} on {counted(len(pairs), 'answer')}"
    ours, theirs = board.ranks(headline), board.ranks(Headline(other))
    ranking = f"The ranking {'does not depend' if ours == theirs else 'depends'} on the judge"
    if unjudged := [provider for provider in ours if ours[provider] and not theirs[provider]]:
        ranking = f"Their rankings cannot be compared, as only one has judged {listed(unjudged)}"
    yield Finding(f"The two judges {alike}. {ranking}.")
    rows = [
        [
            Cell(provider),
            *(
                cell
                for metric, ranks in ((headline.metric, ours), (other, theirs))
                for cell in (
                    board.cell(metric, provider),
                    Cell(str(ranks[provider] or wording.DASH), value=ranks[provider]),
                )
            ),
        ]
        for provider in ours
    ]
    columns = [PROVIDER, *map(Column, ("This report's judge", "Rank", "The second judge", "Rank"))]
    yield Table("render --judge chooses whose verdicts the report uses.", columns, rows)

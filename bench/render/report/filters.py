"""The filters that any set's answers have. With those of its jobs, they select the answers behind every number."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from bench.render.job import Filter
from bench.render.metric import RATE, Metric
from bench.render.operations import failure_word
from bench.render.report.board import Board
from bench.render.report.wording import in_prose
from bench.render.results import by_question
from bench.render.rows import CODES, LOWEST, Missing, Row

YES = "1"  # The one value of a filter that is only on or off.
FAR_APART = 2  # On a scale to 10.


def filters(board: Board) -> Iterator[Filter]:
    disputed = {text for text, rows in board.by_question.items() if _is_disputed(board, rows)}
    yield Filter("provider", "Provider", "from {}", lambda row: [row.key.provider])
    yield Filter("group", "Group", "in the group {}", _groups)
    yield Filter("brand", "Questions", "{} questions", _other_slices)
    yield Filter("verdict", "Verdict", "{}", outcomes(board))
    yield from (each for scoring in board.set.scorings for each in scoring.job.filters(board))
    yield switch("disagree", "Providers disagree", "where providers disagree", lambda row: row.key.question in disputed)
    yield from _of_metrics(board.set.metrics)
    yield Filter("split", "", "whose repeats disagree on {}", _splits(board), _names(board.set.metrics))


def switch(name: str, label: str, phrase: str, holds: Callable[[Row], bool]) -> Filter:
    return Filter(name, label, phrase, lambda row: [YES] if holds(row) else [])


def of_facts(name: str, label: str, phrase: str, *facts: str) -> Filter:
    return Filter(
        name, label, phrase, lambda row: dict.fromkeys(each for fact in facts for each in row.facts.get(fact, ()))
    )


def outcomes(board: Board) -> Callable[[Row], tuple[str, ...]]:
    """Give the function from an answer to the words for how it went."""
    headlines = [headline.metric.name for headline in board.set.headlines]
    worded = [metric for metric in board.set.metrics if any(metric.words)]
    facts = [fact.name for scoring in board.set.scorings for fact in scoring.job.facts if fact.vocabulary]

    def words(row: Row) -> tuple[str, ...]:
        values = row.values
        found = [each.words[bool(values[each.name])] for each in worded if not isinstance(values[each.name], Missing)]
        found += ["ungraded" for name in headlines if values[name] is Missing.UNGRADED]
        found += [failure_word("provider" if row.failed else "reader", kind) for kind in row.facts.get("error", ())]
        found += [word.replace("_", " ") for fact in facts for word in row.facts.get(fact, ())]
        return tuple(dict.fromkeys(filter(None, found)))

    return words


def _groups(row: Row) -> list[str]:
    return [part.removeprefix("group:") for part in row.slices if part.startswith("group:")]


def _other_slices(row: Row) -> list[str]:
    return [part for part in row.slices if part != "all" and not part.startswith("group:")]


def _names(metrics: Sequence[Metric]) -> dict[str, str]:
    return {each.name: f"“{in_prose(each.label)}”" + (f" for {each.rival}" if each.rival else "") for each in metrics}


def _of_metrics(metrics: Sequence[Metric]) -> Iterator[Filter]:
    names, shares = _names(metrics), [metric for metric in metrics if metric.is_share]
    yes = {each.name: each.words[1] or f"those that count towards {names[each.name]}" for each in shares}
    no = {each.name: each.words[0] or f"those that do not count towards {names[each.name]}" for each in shares}

    def where(test: Callable[[float], bool], among: Mapping[str, str]) -> Callable[[Row], list[str]]:
        return lambda row: [name for name in among if test(row.values.numbers[row.values.columns[name]])]

    yield Filter("has", "", "all that {} rests on", where(lambda number: number > LOWEST, names), names)
    yield Filter("yes", "", "{}", where(lambda number: number == 1, yes), yes)
    yield Filter("no", "", "{}", where(lambda number: number == 0, no), no)
    yield Filter("ungraded", "", "not graded for {}", where(CODES[Missing.UNGRADED].__eq__, names), names)


def _splits(board: Board) -> Callable[[Row], list[str]]:
    metrics = list(dict.fromkeys(each.metric.name for each in board.set.headlines if each.metric.estimator is RATE))
    split = {
        (name, provider, question)
        for name in metrics
        for provider in board.providers
        for question, values in by_question(board.rows(provider), name).items()
        if len(set(values)) > 1
    }
    return lambda row: [name for name in metrics if (name, row.key.provider, row.key.question) in split]


def _is_disputed(board: Board, rows: Sequence[Row]) -> bool:
    for metric in dict.fromkeys(headline.metric for headline in board.set.headlines):
        values: dict[str, list[float]] = {}
        for row in rows:
            if not isinstance(value := row.values[metric.name], Missing):
                values.setdefault(row.key.provider, []).append(value)
        means = [fmean(each) for each in values.values()] or [0]
        gap = max(means) - min(means)
        if gap > 0 if metric.estimator is RATE else gap >= FAR_APART * metric.limits[1] / 10:
            return True
    return False

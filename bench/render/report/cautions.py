"""What stands between a set's numbers and a conclusion."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.files.questions import authorship
from bench.records import NO_OVERVIEW, OTHER_SEARCH, SHORTENED
from bench.render.metric import Headline
from bench.render.operations import ERROR_RATE
from bench.render.report import markets, method, statuses
from bench.render.report.board import MOST_ERRORS, Board
from bench.render.report.model import Note
from bench.render.report.wording import counted, listed

FEW_QUESTIONS = 12


def cautions(board: Board) -> list[Note]:
    """Warnings come first."""
    about = board.set.plan.set.about
    warnings = [about] if authorship.without_names(about) else []  # First, so that the overview always has room for it.
    warnings += _about_sweeps(board)
    if board.fewest_providers:
        warnings.append("The run stopped early, so shares of all engines use only the questions that each was asked.")
    warnings += [*_about_errors(board), *_about_periods(board), *_about_setups(board), *markets.caution(board)]
    if board.set.lead:
        warnings += _about_sample(board, board.set.lead)
    warnings += _flagged(board, SHORTENED, "got a shortened question in")
    warnings += _flagged(board, OTHER_SEARCH, "was given another search engine in place of its own in")
    notes = [*_flagged(board, NO_OVERVIEW, "showed no overview in"), *filter(None, [board.set.withheld])]
    own = {provider: board.set.provider(provider).note for provider in board.providers}
    for note in filter(None, dict.fromkeys(own.values())):
        notes.append(f"{listed([provider for provider in own if own[provider] == note])}: {note}")
    return [*(Note(text, warning=True) for text in warnings), *map(Note, notes)]


def _about_sweeps(board: Board) -> Iterator[str]:
    count = sum(board.set.provider(name).variant is not None for name in board.providers)
    if count > 1 and board.set.lead:
        yield (
            f"The best of {count} swept settings is flattered: it looks better than it is, by luck on these questions. "
            "To confirm it, give --sweep only that value, and run it on another question file or --group."
        )


def _about_errors(board: Board) -> Iterator[str]:
    failing = [name for name in board.providers if name not in board.outages and board.fails_too_often(name)]
    for name in failing if board.set.headlines else ():
        found, cause = board.estimate(ERROR_RATE, name), statuses.cause(board.set, board.rows(name))
        what = "Over" if board.set.is_pooled else f"{name} has no rank, as over"
        whose = f"the calls to {name}" if board.set.is_pooled else "its calls"
        yield f"{what} {MOST_ERRORS:.0%} of {whose} failed: {found.errors:,} of {found.answers:,}, {cause.rstrip('.')}."
    unasked = defaultdict(list)
    for name, standing in board.standings.items():
        if standing.unasked:
            unasked[counted(standing.unasked, "planned answer") + statuses.missing_shards(standing)].append(name)
    for what, names in unasked.items():
        yield f"{listed(names, len(names))} {'were' if names[1:] else 'was'} not asked for {what}."


def _about_periods(board: Board) -> Iterator[str]:
    doubtful = ((name, each) for name, each in board.standings.items() if each.status not in ("complete", "failed"))
    for providers, period, what in statuses.described(board.set, doubtful):
        yield f"The figures of {providers} are from {period}, which is {what}."
    # An outage is told beside the provider's name.
    newer = list(statuses.left_out(board.set, newer=True, but=list(board.outages.values())))
    yield from newer
    by_period = defaultdict(list)
    for provider, standing in board.standings.items():
        if provider not in board.outages:
            by_period[standing.period].append(provider)
    if len(by_period) > 1:
        dates = "; ".join(f"{listed(names, 3)} in {period}" for period, names in by_period.items())
        yield f"The providers were measured in different periods: {dates}."
    elif by_period and newer:
        yield f"The figures here are those of {min(by_period)}."


def _about_setups(board: Board) -> Iterator[str]:
    setups = [method.setup(provider, standing) for provider, standing in board.standings.items()]
    for role in ("reader", "judge"):
        if len(names := {each[role] for each in setups} - {""}) > 1:
            yield f"The {role}s differ ({listed(sorted(names))}), so the scores are not like for like."


def _about_sample(board: Board, headline: Headline) -> Iterator[str]:
    found = board.estimate(headline.metric, None, headline.slice)
    if found.ungraded:
        text = f"{counted(found.ungraded, 'answer')} could not be graded, and no score counts them."
        yield f"{text} Running or grading again adds what is missing."
    for metric in dict.fromkeys(each.metric for each in board.set.headlines if each.is_beside):
        if (ungraded := board.estimate(metric).ungraded) and ungraded != found.ungraded:
            yield f"{metric.label} leaves out {counted(ungraded, 'answer')} that could not be graded."
    if 0 < found.questions <= FEW_QUESTIONS and len(board.providers) > 1:
        yield f"With only {counted(found.questions, 'question')}, a comparison will miss nearly any real gap."


def _flagged(board: Board, flag: str, what: str) -> Iterator[str]:
    counts = Counter(row.key.provider for row in board.rows() if flag in row.facts.get("flags", ()))
    for provider, count in counts.items():
        yield f"{provider} {what} {count:,} of {counted(len(board.rows(provider)), 'call')}."

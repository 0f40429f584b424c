"""Who is ahead? The same finding and tables serve every job's headline."""

from collections.abc import Sequence
from dataclasses import replace

from bench.render.metric import Headline, Metric
from bench.render.operations import COST, ERROR_RATE, LATENCY_P50
from bench.render.report import markets, news, settled, statuses
from bench.render.report.board import LEAST_CHECKED, Board, estimate_points
from bench.render.report.model import ALL, PROVIDER, Bar, Cell, Column, IntervalChart, Point, Table
from bench.render.report.wording import DASH, in_prose, listed
from bench.render.results import Estimate, leader

MOST_CAUSES = 3
ERRORS = Column("Errors")

ABOUT_BARS = "The small figures and the thin line give the 95% interval."


def finding(board: Board, headline: Headline) -> str:
    text = _about_the_ranked(board, headline)
    if higher := higher_but_unranked(board, headline):
        text += f" {listed(higher, 3)} scored higher, but had too many errors to be ranked."
    if unchecked := [name for name in board.providers if board.is_too_little_checked(name, headline)]:
        text += f" Not ranked, with {_too_little(headline)}: {listed(unchecked, 3)}."
    return text


def _too_little(headline: Headline) -> str:
    return f"under {LEAST_CHECKED:.0%} {'checked' if headline.checked else 'graded'}"


def higher_but_unranked(board: Board, headline: Headline) -> list[str]:
    values = {name: board.estimate(headline.metric, name, headline.slice).value or 0 for name in board.ranks(headline)}
    best = [values[name] for name in board.contenders(headline)[:1]]
    unranked = (name for name in values if name not in board.outages and not board.can_rank(name))
    return [name for name in unranked if best and values[name] > best[0]]


def _about_the_ranked(board: Board, headline: Headline) -> str:
    ranked = [provider for provider, rank in board.ranks(headline).items() if rank]
    what = in_prose(headline.metric.label)
    if not ranked:
        if board.estimate(headline.metric, None, headline.slice).value is None:
            return f"There is nothing to report on {what}: no answer could be scored."
        if any(map(board.can_rank, board.providers)):
            return f"No provider is ranked on {what}."
        return f"No provider is ranked on {what}: too many calls failed."
    best, leaders = ranked[0], board.contenders(headline)
    cell = board.cell(replace(headline.metric, sparse=False), best, headline.slice)
    score = f"{cell.text} ({cell.detail})" if cell.detail else cell.text
    if len(ranked) == 1:
        alone = "" if len(board.providers) == 1 else ", and is the only provider that can be ranked"
        return f"{best} scores {score} on {what}{alone}."
    if leaders == [best]:
        pairs = (pair for pair in board.comparisons(headline) if leader(pair, headline.metric) == best)
        beaten = {name for pair in pairs for name in (pair.a, pair.b)}
        behind = [name for name in ranked[1:] if name in beaten]
        return f"{best} leads on {what} with {score}" + (f", clearly ahead of {listed(behind)}." if behind else ".")
    if not board.estimate(headline.metric, best, headline.slice).value:
        return f"No ranked provider scores above zero on {what}."
    if leaders == ranked:
        return f"{listed(leaders)} are too close to call on {what}."
    return f"{listed(leaders)} lead on {what}, too close to call."


def table(board: Board, headline: Headline, beside: Sequence[Metric] = (), *, is_ranked: bool = True) -> Table:
    """Give a row for each provider, best first, with a bar for its score and how that has moved."""
    metric, part, ranks = headline.metric, headline.slice, board.ranks(headline)
    scores = _without_repeated_causes({name: score_cell(board, headline, name) for name in ranks})
    columns = news.change_column(board, headline)
    extra = [each.metric for each in board.set.headlines if each.is_beside and each != headline == board.set.lead]
    for each in filter(None, (headline.checked, *beside, *extra)):
        columns[metric_column(each)] = [_beside_cell(board, each, metric, name, part) for name in ranks]
    columns |= _counts(board, metric, list(ranks), part)
    if any(map(board.later_outage, ranks)):  # The calls of such a period are on no page.
        columns[ERRORS] = [
            count_cell(board.errors(name, part)) if board.later_outage(name) else _errors_cell(board, name, part)
            for name in ranks
        ]
    for each in (COST, LATENCY_P50) if is_ranked else ():
        if board.estimate(each, None, part).value is not None:
            columns[metric_column(each)] = [_without_interval(board, each, name, part) for name in ranks]
    for at in (at for at, name in enumerate(ranks) if name in board.outages):  # Its other figures are old, or few.
        for cells in (cells for column, cells in columns.items() if column != ERRORS):
            cells[at] = Cell(DASH)
    names = [_name_cell(board, metric, name) for name in ranks]
    columns = {
        provider_column(board): names,
        replace(metric_column(metric), has_bars=True): list(scores.values()),
    } | columns
    caption = ABOUT_BARS
    if is_ranked:
        columns = {
            Column("Rank", brief=True): [_rank_cell(board, headline, name, rank) for name, rank in ranks.items()],
            **columns,
        }
        caption += " Rank is one plus the number of rivals that are clearly ahead."
    about = f"{headline.label}, with the range in which it probably lies for questions like these."
    chart = IntervalChart(about, headline.label, metric.unit, drawn) if (drawn := points(board, headline)) else None
    return replace(by_columns(caption, columns), chart=chart)


def plain_table(
    board: Board, metrics: Sequence[Metric], caption: str, part: str = "all", providers: Sequence[str | None] = ()
) -> Table:
    """Give numbers that nobody is ranked by. n counts the answers behind the first of them."""
    providers = providers or board.order
    columns = {provider_column(board): [provider_cell(board, name) for name in providers]}
    for metric in metrics:
        column = metric_column(metric, brief=metric.unit in ("ms", "usd"))
        columns[column] = [_plain_cell(board, metric, name, part) for name in providers]
    return by_columns(caption, columns | _counts(board, metrics[0], providers, part))


def by_columns(caption: str, columns: dict[Column, list[Cell]]) -> Table:
    return Table(caption, list(columns), list(zip(*columns.values(), strict=True)))


def metric_column(metric: Metric, *, brief: bool = False) -> Column:
    hint = {True: "higher is better", False: "lower is better", None: ""}[metric.higher_is_better]
    return Column(metric.label, hint, brief=brief, metric=metric.name)


def provider_column(board: Board) -> Column:
    return replace(PROVIDER, label="Engine") if board.set.is_pooled else PROVIDER


def provider_cell(board: Board, provider: str | None) -> Cell:
    if provider is None:
        return Cell(ALL)
    kinds = {board.set.provider(name).kind for name in board.providers}
    kind = board.set.provider(provider).kind if len(kinds) > 1 else ""
    tag = ", ".join(filter(None, [kind, markets.tag(board, provider)]))
    return Cell(provider, board.as_of(provider), board.link(provider), tag=tag)


def count_cell(count: int, link: str = "", detail: str = "") -> Cell:
    return Cell(f"{count:,}", detail, link if count else "", count)


def score_cell(board: Board, headline: Headline, provider: str) -> Cell:
    """Give a provider's score with its bar, or else say why it has none."""
    metric, part = headline.metric, headline.slice
    cell = board.cell(replace(metric, sparse=False), provider, part)
    if outage := board.outages.get(provider):
        detail = f"in {outage.period}, {statuses.reason(board.set, outage)}"
        if cell.value is not None:
            detail += f"; last scored {cell.text} ({cell.detail}) in {board.standings[provider].period}"
        return Cell("failed" if outage.status == "failed" else "mostly failed", detail, metric=metric.name, tone="bad")
    if cell.value is None:
        why = statuses.why_no_score(board.set, board.rows(provider, part), metric)
        return Cell("no score", why, metric=metric.name, tone="warning")
    return with_bar(cell, board.estimate(metric, provider, part), metric.limits[1], provider)


def with_bar(cell: Cell, found: Estimate, whole: float, provider: str = "") -> Cell:
    if found.value is None:
        return cell
    low, high = (None if end is None else min(1, end / whole) for end in (found.low, found.high))
    return replace(cell, bar=Bar(found.value / whole, low, high, provider))


def points(board: Board, headline: Headline) -> list[Point]:
    providers = (provider for provider in board.ranks(headline) if provider not in board.outages)
    found = {provider: board.estimate(headline.metric, provider, headline.slice) for provider in providers}
    return estimate_points(found, headline.metric)


def _beside_cell(board: Board, metric: Metric, lead: Metric, provider: str, part: str) -> Cell:
    """The row's own counts are the lead's, so another task's failures must be told here."""
    cell, found = board.cell(replace(metric, sparse=False), provider, part), board.estimate(metric, provider, part)
    if cell.value is None or found.ungraded in (0, board.estimate(lead, provider, part).ungraded):
        return cell
    return replace(cell, detail=f"{cell.detail}; n = {found.answers:,}; {found.ungraded:,} ungraded", tone="warning")


def _name_cell(board: Board, metric: Metric, provider: str) -> Cell:
    cell = provider_cell(board, provider)
    if left := board.left_early(metric).get(provider):
        return replace(cell, detail=settled.leaving(left))
    return replace(cell, detail="") if provider in board.outages else cell


def _rank_cell(board: Board, headline: Headline, provider: str, rank: int | None) -> Cell:
    if rank:
        return Cell(str(rank), value=rank)
    if board.can_rank(provider) and board.is_too_little_checked(provider, headline):
        return Cell(DASH, _too_little(headline))
    return Cell(DASH, "too many errors" if provider not in board.outages and board.fails_too_often(provider) else "")


def _without_repeated_causes(scores: dict[str, Cell]) -> dict[str, Cell]:
    """One lost connection fails every provider alike. Its message is given for the first few."""
    failed = [name for name, cell in scores.items() if cell.value is None]
    for name in failed[MOST_CAUSES:]:
        cause, _, rest = scores[name].detail.partition("; last scored")
        same = next(each for each in failed if each == name or scores[each].detail.startswith(cause))
        if same != name:
            scores[name] = replace(
                scores[name], detail=f"with the same error as {same}" + (f"; last scored{rest}" if rest else "")
            )
    return scores


def _without_interval(board: Board, metric: Metric, provider: str, part: str) -> Cell:
    """The page on speed and cost has the interval."""
    cell, unknown = board.cell(metric, provider, part), board.estimate(metric, provider, part).unknown
    return cell if cell.value is None else replace(cell, detail=f"{unknown:,} unknown" if unknown else "")


def _plain_cell(board: Board, metric: Metric, provider: str | None, part: str) -> Cell:
    if provider in board.outages and any(each.metric == metric for each in board.set.headlines):
        return score_cell(board, Headline(metric, part), provider)
    if metric is ERROR_RATE and provider and (outage := board.later_outage(provider)):
        rate = board.in_period(outage.period).cell(ERROR_RATE, provider, part)
        return replace(rate, detail=f"{rate.detail}; in {outage.period}")
    return board.cell(metric, provider, part)


def _counts(board: Board, metric: Metric, providers: Sequence[str | None], part: str) -> dict[Column, list[Cell]]:
    found = {name: board.estimate(metric, name, part) for name in providers}

    answers = [count_cell(each.answers, board.link(name, part, has=metric.name)) for name, each in found.items()]
    columns = {Column("n", "answers"): answers}
    if board.estimate(metric, None, part).errors:
        columns[ERRORS] = [_errors_cell(board, name, part) for name in providers]
    if any(each.ungraded for each in found.values()):
        columns[Column("Ungraded")] = [
            count_cell(each.ungraded, board.link(name, part, ungraded=metric.name)) for name, each in found.items()
        ]
    return columns


def _errors_cell(board: Board, provider: str | None, part: str) -> Cell:
    return count_cell(board.estimate(ERROR_RATE, provider, part).errors, board.link(provider, part, verdict="error"))

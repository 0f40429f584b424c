"""The user's own prices, where a set's standing was billed by them."""

from collections.abc import Iterator

from bench.records import Price
from bench.render.report.board import Board
from bench.render.report.model import Block, Cell, Column, Note, Table
from bench.render.report.wording import listed

USUAL = "the vendors' own figures, or else list prices on the day of the call"
COLUMNS = (Column("Paid to", numeric=False, names_row=True), Column("For each", numeric=False), Column("USD"))


def blocks(board: Board) -> Iterator[Block]:
    prices = list(dict.fromkeys(_used(board)))
    contexts = [(name, context) for name, standing in board.standings.items() for context in standing.contexts]
    measured = [(name, context.run) for name, context in contexts if context.run.purpose != "import"]
    if not measured:
        return
    if rows := [_row(price, price.usd) for price in prices if price.usd is not None]:
        yield Table("The prices that whoever ran this gave.", COLUMNS, rows)
    if withheld := list(dict.fromkeys(price.name for price in prices if price.usd is None)):
        names = listed(withheld, len(withheld))
        yield Note(
            f"Whoever ran this gave the prices of {names}. They are withheld, as a price can give a vendor away."
        )
    if all(f"provider:{name}" in run.requirements for name, run in measured):
        yield Note(f"{'Other costs' if prices else 'Costs'} are {USUAL}.")
    else:
        yield Note(
            f"{'Other costs' if prices else 'Costs'} are {USUAL}, unless own prices were given and not recorded."
        )


def _used(board: Board) -> Iterator[Price]:
    for name in board.order:
        standing = board.standings[name]
        reads = any(row.facts.get("reader") for row in standing.rows)
        for context in standing.contexts:
            paid = {("provider", name), *(("judge", each.judge) for each in context.plan.current_gradings.values())}
            paid |= {("reader", context.run.reader)} if reads else set()
            yield from (price for price in context.run.prices if (price.role, price.name) in paid)


def _row(price: Price, usd: float) -> list[Cell]:
    # In full, since rounding would misstate what was given.
    figure = f"{usd:,.10f}".rstrip("0").rstrip(".")
    return [Cell(price.name, price.role), Cell(price.per), Cell(figure, value=usd)]

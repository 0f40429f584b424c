"""JSON and JSON Lines as tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bench.files.jsontext import Node, as_text, is_json_lines, parse_json, parse_node
from bench.files.limits import check_width, within_row_limit
from bench.files.tables.grid import header_score
from bench.files.tables.table import LIST_COLUMN, Layout, Row, Table, is_blank
from bench.files.text import error_at, excerpt, read_data, split_lines


def read_json(path: Path, layout: Layout) -> Table:
    text = read_data(path)
    if is_json_lines(text):
        return _table(path, _line_nodes(path, text))
    return _table(path, _items(parse_node(path, text), layout))


def read_jsonl(path: Path, layout: Layout) -> Table:
    text = read_data(path)
    if text.lstrip().startswith("["):  # A JSON array under the wrong name.
        return _table(path, parse_node(path, text).children().values())
    return _table(path, _line_nodes(path, text))


def cell_items(cell: str) -> tuple[str, ...]:
    """The items of a cell that holds a JSON array of plain values; any other cell is one item."""
    if cell.lstrip().startswith("["):
        try:
            items = parse_json(cell)
        except ValueError:
            return (cell,)
        if not any(isinstance(item, list | dict) for item in items):
            return tuple(map(as_text, items))
    return (cell,)


def _line_nodes(path: Path, text: str) -> Iterator[Node]:
    lines = enumerate(split_lines(text), 1)
    fix = 'Write one whole {"column": "value"} object on each line.'
    return (parse_node(path, line.rstrip(), number, fix) for number, line in lines if line.strip())


def _items(top: Node, layout: Layout) -> Iterable[Node]:
    """The rows of a list, of an object around one list, or of an object that is itself the only row."""
    if isinstance(top.value, list):
        return top.children().values()
    if not isinstance(top.value, dict):
        raise error_at(top.path, top.line, 'this is not a list. Write [{"question": "..."}, ...].')
    lists = {key: value for key, value in top.value.items() if isinstance(value, list)}
    tables = [key for key, items in lists.items() if any(isinstance(item, dict) for item in items)]
    text_keys = [key for key, value in top.value.items() if isinstance(value, str)]
    if not lists or header_score(text_keys, layout):
        return [top]
    candidates = tables or list(lists)
    if len(candidates) > 1:
        found = excerpt(", ".join(candidates))
        raise error_at(top.path, top.line, f"several lists could hold the rows: {found}. Keep one list of objects.")
    return top.children()[candidates[0]].children().values()


def _table(path: Path, nodes: Iterable[Node]) -> Table:
    sparse: list[Row] = []
    blanks: dict[str, str] = {}
    is_list = True
    for node in within_row_limit(nodes, path):
        sparse.append(row := Row(node.line, _cells(node)))
        blanks |= dict.fromkeys(row.cells, "")
        check_width(len(blanks), path, row.line)
        is_list = is_list and not isinstance(node.value, dict)
    rows = tuple(Row(row.line, blanks | row.cells) for row in sparse if not is_blank(row.cells.values()))
    return Table(path, tuple(blanks), rows, sparse[0].line if sparse else 1, is_list=is_list)


def _cells(node: Node) -> dict[str, str]:
    if isinstance(node.value, dict):
        return {key: as_text(value) for key, value in node.value.items()}
    if type(node.value) is str:  # A number is a subclass, and no question.
        return {LIST_COLUMN: node.value}
    raise error_at(node.path, node.line, 'this is not a JSON object. Write each row as {"column": "value"}.')

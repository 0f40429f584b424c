"""What a command shows on a terminal while it works: its plan, and bars for the run and for downloads."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from bench.api.display import Display, status
from bench.cli.console import console, say
from bench.render.report.model import Block
from bench.render.writers.terminal import print_blocks
from bench.run.tally import Tally


class Terminal(Display):
    def say(self, text: str) -> None:
        say(text)

    def plan(self, blocks: Sequence[Block]) -> None:
        print_blocks(blocks, console(stderr=True))

    @contextmanager
    def progress(self) -> Iterator[Callable[[Tally], None]]:
        shown = self._bar() if sys.stderr.isatty() else super().progress()
        with shown as show, redirect_stdout(sys.stderr):  # The user's own functions may print.
            yield show

    @contextmanager
    def _bar(self) -> Iterator[Callable[[Tally], None]]:
        from rich.progress import BarColumn, Progress

        with Progress(BarColumn(16), "{task.description}", console=console(stderr=True), transient=True) as bar:
            task, started = bar.add_task(""), time.monotonic()
            yield lambda tally: bar.update(
                task,
                completed=tally.finished,
                total=tally.expected,
                description=status(tally, time.monotonic() - started),
            )

    @contextmanager
    def download(self, name: str) -> Iterator[Callable[[int, int | None], None]]:
        from rich.progress import BarColumn, DownloadColumn, Progress

        bar = Progress(
            BarColumn(), DownloadColumn(), console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()
        )
        with super().download(name) as announce, bar:

            def show(received: int, total: int | None) -> None:
                announce(received, total)
                bar.update(bar.task_ids[0] if bar.task_ids else bar.add_task(name), completed=received, total=total)

            yield show

"""Commands that start in a damaged or cramped process."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import command

LARGEST_FILE = 2_000_000
SPARE_MEMORY, CPU_SECONDS = 400_000_000, 20

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no such limits or pipes")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


class Hindered(command.Command):
    """`mishap` is called in the command's process, just before it begins."""

    def __init__(self, user, words, mishap):
        self._scratch = tempfile.TemporaryDirectory()
        self._streams = [Path(self._scratch.name, name) for name in ("out", "err")]
        arguments = mishap, words.split(), user.env, user.home, self._streams
        self._process = command._context.Process(target=_main, args=arguments)
        self._process.start()


def _main(mishap, *arguments):
    from bench.cli import main as cli

    main = cli.main
    cli.main = lambda words: mishap() or main(words)
    command._main(*arguments)


def cap_files():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))


def cap_memory_and_time():
    import resource

    held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (held + SPARE_MEMORY, held + SPARE_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def leave_a_megabyte_free():
    usage = shutil.disk_usage(".")._replace(free=1_000_000)
    shutil.disk_usage = lambda path: usage


def break_the_pipes():
    for name in ("stdout", "stderr"):
        reader, writer = os.pipe()
        os.close(reader)
        setattr(sys, name, os.fdopen(writer, "w", encoding="utf-8"))


def close_the_streams():
    sys.stdout = sys.stderr = None  # What Python makes of `>&- 2>&-`.


def speak_ascii():
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="ascii")

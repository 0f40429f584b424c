"""Coverage-guided fuzzing of the parsers that we wrote. A refusal is fine; a crash or a hang is not.

    pip install --target /tmp/atheris atheris
    PYTHONPATH=/tmp/atheris python -m tests.perf.fuzz TARGET [SECONDS]

The targets are in fuzz_targets.py. An input that fails is left in the current folder. Keep it as a test in
tests/test_fuzz_targets.py.
"""

import logging
import sys
import tempfile
from functools import partial
from pathlib import Path


def main(name, seconds="20"):
    import atheris

    with atheris.instrument_imports(include=["bench"]):
        from tests.perf.fuzz_targets import TARGETS, seeds_of

    target, _ = TARGETS[name]
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, seed in enumerate(seeds_of(name)):
            (corpus / str(number)).write_bytes(seed)
        options = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=2000", "-verbosity=0", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], str(corpus), *options], partial(target, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Ctrl-C, a closed terminal, SIGTERM and a kill."""

import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from tests.support import world
from tests.support.server import eventually, in_turn

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(os.name == "nt", reason="Windows cannot send a signal to one process"),
]

RUN = "run towns.csv --providers tavily_basic --out r"


def hold_replies(server):
    """The server's replies come once the event is set."""
    released, reply = threading.Event(), server.reply
    server.reply = lambda seen: released.wait(60) and reply(seen)
    return released


def test_ctrl_c_lets_the_calls_in_flight_land_and_starts_no_more(user, tavily):
    user.towns(12)
    released = hold_replies(tavily)
    running = user.start(RUN)
    eventually(lambda: len(tavily.seen) == 8)
    running.signal(signal.SIGINT)
    eventually(lambda: "Waiting for 8 calls in flight. Press Ctrl-C again" in running.said())
    assert not released.wait(2.5)  # Longer than SIGTERM would wait.
    released.set()
    result = running.wait()
    assert result.code == 130 and "Run the same command again" in result.err and "Abandoned" not in result.err
    assert len(user.answers()) == len(tavily.seen) == 8
    user(RUN)
    assert len(tavily.seen) == 12


def test_a_closed_terminal_lets_the_calls_in_flight_land(user, tavily):
    import pty

    user.towns(4)
    released = hold_replies(tavily)
    window, terminal = pty.openpty()
    env = user.env | {"TERM": "xterm", "PYTHONPATH": os.pathsep.join(sys.path)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([sys.executable, "-m", "bench", *RUN.split()], cwd=user.home, env=env, **streams) as running:
        os.close(terminal)
        os.set_blocking(window, False)
        eventually(lambda: len(tavily.seen) == 4)
        os.close(window)
        for _ in ("from the terminal", "from the shell"):
            running.send_signal(signal.SIGHUP)
            released.wait(0.3)
        released.set()
        assert running.wait(30) == 130
    assert [answer["error"] for answer in user.answers()] == [None] * 4


@pytest.mark.parametrize("signals", [("SIGINT", "SIGINT"), ("SIGINT", "SIGTERM"), ("SIGTERM",)])
def test_calls_that_are_abandoned_are_counted_and_stay_on_the_bill(user, tavily, signals):
    user.towns(20)
    tavily.reply = in_turn(*[world.right] * 3, lambda seen: tavily.stall())
    running = user.start(RUN, "--concurrency", 2)
    eventually(lambda: len(tavily.seen) == 5)
    for name in signals[:-1]:
        running.signal(getattr(signal, name))
        eventually(lambda: "Waiting for 2 calls" in running.said())
    running.signal(getattr(signal, signals[-1]))
    result = running.wait(timeout=20)  # The vendor stalls for 60.
    assert result.code == 130 and "Abandoned 2 calls in flight" in result.err and len(user.answers()) == 3
    user("report r --out r.md")
    assert "$0.024 (and 2 calls that may have been billed, about $0.016)" in user.read("r.md")


def test_an_interrupt_stores_the_searches_whose_reader_is_still_out(user, tavily, openai):
    user.towns(2)
    openai.reply = lambda seen: openai.stall()
    running = user.start(RUN)
    eventually(lambda: len(openai.seen) == 2)
    running.signal(signal.SIGTERM)
    assert running.wait(timeout=20).code == 130
    shutil.rmtree(user.home / "cache")
    openai.reply = world.model
    user(RUN)
    assert len(tavily.seen) == 2 and "| tavily_basic | $0.016 |" in user.read("r/report.md")


def test_a_search_that_waited_for_its_reader_at_a_kill_is_on_the_bill_once(user, tavily, openai):
    user.towns(3)
    openai.reply = lambda seen: openai.stall()
    running = user.start(RUN)
    eventually(lambda: len(openai.seen) == 3)
    running.kill()
    assert user.answers() == []
    openai.reply = world.model
    user(RUN)
    report = user.read("r/report.md")
    assert len(tavily.seen) == 3 and "| tavily_basic | $0.024 |" in report and "3 calls that may have been" in report

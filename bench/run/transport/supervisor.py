"""A script that runs a command, and sees that none of its processes outlives it or askbench. POSIX only.

It passes its input on to the command. The input ends when askbench closes it or dies, even by SIGKILL, and that is the
sign to stop. It imports nothing of askbench, so that it starts quickly.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

GRACE_SECONDS = 0.5  # To end once the input is closed, and again after SIGTERM.


def main(command: list[str]) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    try:
        server = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
    # Reading and writing are apart, so that the end of the input is seen although the server has stopped reading.
    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(chunks, stop), daemon=True).start()
    threading.Thread(target=_write, args=(chunks, server.stdin), daemon=True).start()
    while server.poll() is None and not stop.is_set():
        time.sleep(0.05)
    with suppress(subprocess.TimeoutExpired):
        server.wait(GRACE_SECONDS)
    status = server.returncode
    _end_group(server)
    if status:
        print(f"(exit status {status})" if status > 0 else f"(killed by signal {-status})", file=sys.stderr)


def _read(chunks: queue.SimpleQueue[bytes], stop: threading.Event) -> None:
    with suppress(OSError):
        while chunk := os.read(0, 2**16):
            chunks.put(chunk)
    chunks.put(b"")
    stop.set()


def _write(chunks: queue.SimpleQueue[bytes], pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while chunk := chunks.get():
            pipe.write(chunk)
            pipe.flush()


def _end_group(server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):  # Either means that no process of the group is left.
        os.killpg(server.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(0.01)
            server.poll()
            os.killpg(server.pid, 0)
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()


if __name__ == "__main__":
    main(sys.argv[1:])

"""A real MCP server, over stdio or with --http on loopback. It writes what happens to it in events.jsonl."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path


def note(event, **more):
    with Path("events.jsonl").open("a") as file:
        file.write(json.dumps({"event": event, "pid": os.getpid(), **more}) + "\n")


def first_time(what):
    is_first = not Path(what).exists()
    Path(what).touch()
    return is_first


note("start", env=dict(os.environ), words=sys.argv[1:])
print("chatter on stderr", file=sys.stderr, flush=True)
if "--stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note("child", pid=subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid)
if "--crash" in sys.argv:
    raise RuntimeError(f"the index is missing, for {os.environ.get('INDEX_API_KEY')}")
if "--mute" in sys.argv and first_time("muted"):
    time.sleep(120)
if "--slow" in sys.argv:
    print("a banner that is not JSON", flush=True)
    time.sleep(2)

import anyio  # noqa: E402
from mcp.server.mcpserver import MCPServer  # noqa: E402
from mcp.types import CallToolResult  # noqa: E402

server = MCPServer("towns")
waiting = []


def hits(query):
    number = re.search(r"town (\d+)", query)[1]
    return [{"url": f"https://towns.example/{number}", "text": f"The code of town {number} is K{number}."}]


@server.tool()
async def search(request: dict, together: int = 0, trouble: str = "") -> list[dict]:
    query = request["queries"][0]
    note("call", request=request)
    waiting.append(query)
    while len(waiting) < together:
        await anyio.sleep(0.01)
    if trouble == "die" and "town 1?" in query and first_time("died"):
        print("out of memory", file=sys.stderr, flush=True)
        os._exit(3)
    if trouble == "poison":
        await anyio.sleep(0.1 if "town 1?" in query else 0.5)
        if "town 1?" in query:
            os._exit(3)
    if trouble == "hang" and "town 1?" in query:
        note("hang")
        time.sleep(120)
    return hits(query)


@server.tool()
def canned(query: str) -> CallToolResult:
    note("call")
    return CallToolResult.model_validate(json.loads(Path("results.json").read_text())[query])


def guarded(app):
    """Wants a key in a header and in the query, and refuses the first call of a tool with 429."""

    async def guard(scope, receive, send):
        headers, key = dict(scope.get("headers", [])), os.environ["WANTED"].encode()
        status = None
        if scope["type"] == "http":
            if headers.get(b"authorization") != b"Bearer " + key or key not in scope["query_string"]:
                status = 401
            elif headers.get(b"mcp-method") == b"tools/call" and first_time("limited"):
                status = 429
        if status is None:
            await app(scope, receive, send)
            return
        note("refusal", status=status)
        await send({"type": "http.response.start", "status": status, "headers": [(b"retry-after", b"0")]})
        await send({"type": "http.response.body", "body": b"not for " + headers.get(b"authorization", b"")})

    return guard


if "--http" in sys.argv:
    import uvicorn

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded(server.streamable_http_app()), log_level="critical")).run([listener])
else:
    server.run()

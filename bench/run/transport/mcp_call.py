"""What is known of a call to an MCP tool without the `mcp` package, which is an extra and slow to import."""

from dataclasses import dataclass
from pathlib import Path

from bench.errors import UserError, how_to_install
from bench.run.transport.exchange import Request

MCP = "mcp"  # The Vendor.sdk of such a provider.


@dataclass(frozen=True)
class ToolCall(Request):
    """Its body holds `tool` and `arguments`. Where it has no address, the body also holds `command` and `env`."""

    folder: Path = Path()  # Where the command runs. It is no part of the cache key.


def missing_extra(provider: str) -> UserError:
    return UserError(
        f"The provider '{provider}' is an MCP tool, which needs the extra askbench[mcp] (mcp 2.4 or later).\n"
        + how_to_install("mcp")
    )

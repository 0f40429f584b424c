"""Language models, as readers and judges."""

from bench.config import DEFAULT_MODELS
from bench.errors import UserError, unknown
from bench.run.llm import openai
from bench.run.llm.chat import Chat, Model
from bench.run.transport.accounts import key_var

CHATS: dict[str, Chat] = {chat.vendor.name: chat for chat in (openai.CHAT,)}


def find_model(spec: str, role: str, keyless: str) -> Model | None:
    """The model that `VENDOR:MODEL` names; None for the role's keyless choice."""
    if spec == keyless:
        return None
    vendor, _, name = spec.partition(":")
    if not name.strip():
        example = f"openai:{DEFAULT_MODELS['openai'][role]}"
        raise UserError(f"--{role} takes '{keyless}' or VENDOR:MODEL, such as {example}; not '{spec}'.")
    if vendor not in CHATS:
        raise unknown(f"{role} vendor", vendor, CHATS)
    return Model(CHATS[vendor], name)


def default_model(role: str) -> str | None:
    keyed = (vendor for vendor in DEFAULT_MODELS if key_var(CHATS[vendor].vendor))
    return next((f"{vendor}:{DEFAULT_MODELS[vendor][role]}" for vendor in keyed), None)

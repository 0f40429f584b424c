"""Language models, as readers and judges."""

from bench.config import DEFAULT_MODELS
from bench.errors import warn
from bench.run.llm import anthropic, gemini, openai
from bench.run.llm.chat import Chat
from bench.run.transport.accounts import key_var

CHATS: dict[str, Chat] = {chat.vendor.name: chat for chat in (openai.CHAT, anthropic.CHAT, gemini.CHAT)}


def default_model(role: str, keyless: str) -> str:
    for vendor, models in DEFAULT_MODELS.items():
        if key_var(CHATS[vendor].vendor):
            return f"{vendor}:{models[role]}"
    warn(f"No model's key is set, so the {role} is '{keyless}', which needs none.")
    return keyless

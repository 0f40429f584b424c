"""Which models have a flex tier."""

from bench.run.llm.chat import Model
from bench.run.providers import gemini, openai
from bench.run.transport.flex import FlexTier

FLEX_APIS = {openai.OPENAI.account: openai.FLEX_API, gemini.GEMINI.account: gemini.FLEX_API}


def flex_tier(model: Model) -> FlexTier | None:
    """The model's tier, if it is known to have one. A user's own server has none, whichever API it speaks."""
    api = FLEX_APIS.get(model.chat.vendor.account)
    return FlexTier(str(model), api) if api and api.offered_for(model.name) else None

"""The user's own model servers, which speak a vendor's API but have their own address, key and prices."""

from dataclasses import replace

from bench.files.yamltext import Document
from bench.records import Json
from bench.run.llm import CHATS
from bench.run.llm.chat import Chat
from bench.run.transport.accounts import is_web_address
from bench.run.transport.exchange import BEARER, Bill, Raw, Request, number


def own_chat(name: str, config: Document) -> Chat:
    server = config.value["servers"][name]
    if not is_web_address(server["url"]) or "@" in server["url"]:
        raise config.error(("servers", name, "url"), "give an address such as http://localhost:11434/v1.")
    model = CHATS[server.get("api", "openai")]
    price = server.get("price_per_million")
    per_million = (price["input"], price["output"]) if price else None

    def request(model_name: str, prompt: str, schema: Json) -> Request:
        asked = model.request(model_name, prompt, schema)

        def bill(raw: Raw) -> Bill:
            usual = asked.bill(raw) if callable(asked.bill) else asked.bill
            tokens = usual.tokens and replace(usual.tokens, vendor="", per_million=per_million)
            return replace(usual, tokens=tokens, usd=number(raw.find("usage", "cost")))  # OpenRouter's own figure.

        return replace(asked, bill=Bill() if per_million == (0, 0) else bill)

    vendor = replace(
        model.vendor,
        name=name,
        base_url=server["url"].rstrip("/"),
        base_url_var="",
        key_vars=(server["key_var"],) if "key_var" in server else (),
        auth=BEARER,
        own=True,
    )
    return replace(model, vendor=vendor, request=request, priced_as="", per_million=per_million)

"""Saves a vendor's reply with its request, fit to be published: no key, nor any piece of one, is left in it."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from bench import __version__
from bench.files.output import write_atomically
from bench.records import Json, digest
from bench.run.transport.exchange import Raw
from bench.run.transport.faults import BadReply
from bench.run.transport.private import as_shown
from bench.run.trial.calling import Outcome
from bench.text.secrets import HIDDEN, MESSAGE_CHARS, Secrets, hidden, literal_keys, map_leaves

FOLDER = Path("askbench-replies")
WORD = re.compile(rf"[\w%+/=*….-]{{1,{MESSAGE_CHARS}}}")


class Redactor:
    """Holds a whole document to the standard of an error message, where even a masked key is hidden."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.secrets = Secrets(keys)
        self._word = cache(self.secrets.scrub_message)

    def redact(self, value: Json) -> Json:
        """Also hides what only looks like a credential, such as a token that the vendor has issued."""
        return self._without_keys(map_leaves(value, lambda name, leaf: hidden(leaf, literal_keys(name, leaf))))

    def _without_keys(self, value: Json) -> Json:
        if isinstance(value, Mapping):
            return {self._without_keys(name): self._without_keys(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self._without_keys, value))
        if isinstance(value, str):
            return WORD.sub(lambda word: self._word(word[0]), self.secrets.scrub_reply(value))
        return HIDDEN if self._word(str(value)) == HIDDEN else value


def save_copy(outcome: Outcome, raw: Raw, problem: str, redactor: Redactor) -> Path:
    name, request = outcome.trial.service.name, outcome.request
    sent = request and {
        "method": request.method,
        "url": outcome.trial.account.url(as_shown(request.path)),
        **as_shown({"params": request.params, "headers": request.headers, "body": request.body}),
    }
    try:
        body, is_json = redactor.redact(raw.json), True
    except (BadReply, RecursionError):
        body, is_json = redactor.redact(raw.text), False
    copy = {
        "askbench": __version__,
        "provider": name,
        **redactor.redact({"problem": problem, "request": sent, "content_type": raw.headers.get("content-type")}),
        "status": raw.status,
        "body_is_json": is_json,
        "body": body,
    }
    text = json.dumps(copy, indent=2)
    path = FOLDER / f"{re.sub(r'[^A-Za-z0-9_]+', '-', name)[:60]}-{digest(text)[:8]}.json"
    FOLDER.mkdir(exist_ok=True)
    write_atomically(path, f"{text}\n".encode())
    return path

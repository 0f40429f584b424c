"""The reader, answering from memory: the floor that a search API must beat."""

from dataclasses import replace

from bench.errors import UserError
from bench.files.prompts import bundled_prompt
from bench.run.prompts import fill_prompt
from bench.run.providers.preset import Preset, Reply, Settings, Workspace, answer_text, unprepared
from bench.run.transport.exchange import UNKNOWN, Calls, Vendor


def prepare(preset: Preset, workspace: Workspace) -> Preset:
    if (model := workspace.reader) is None:
        raise UserError("no_search is the reader answering from memory. Give --reader VENDOR:MODEL.")

    def ask(question: str, settings: Settings, calls: Calls) -> Reply:
        answer = model.ask(fill_prompt(settings["prompt"], {"question": question}), calls, answer_text)
        return Reply(answer=answer, model=model.name, searched=False)

    settings = {"reader": str(model), "prompt": bundled_prompt("no_search")}
    return replace(preset, vendor=model.chat.vendor, ask=ask, settings=settings, typical=model.typical(400))


PRESETS = (
    Preset(
        "no_search",
        Vendor("no_search", generation=0, parameters=""),
        "answer",
        unprepared,
        typical=UNKNOWN,
        timeout=120,
        note="The reader's model, answering from memory.",
        is_reader=True,
        prepare=prepare,
    ),
)

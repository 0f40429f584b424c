"""The run folder: run.json and the answers, verdicts, charges and pages, plain or gzipped. It is self-contained."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from bench.errors import UserError, warn
from bench.files.limits import check_record_lengths
from bench.files.output import remove_output, write_atomically
from bench.files.questions.brands import with_brand
from bench.files.runs.archives import archive_of, as_stored, reading
from bench.files.runs.log import Log, decode, encode, first_records
from bench.files.runs.upgrade import BY_NAME, with_citations_upgraded
from bench.records import FORMAT, Answer, Charge, Correction, FetchedPage, Json, PageStatus, Provider, Run, Verdict
from bench.text.brands import Brand
from bench.text.secrets import Secrets, without_keys
from bench.text.thinking import answer_alone


class AnswerLog(Log[Answer]):
    """Answers that were stored by an older version may still hold a model's reasoning, or wrong citations."""

    providers: Mapping[str, Provider] = BY_NAME

    def text_at(self, offset: int) -> str:
        return self.at(offset).answer

    def _decode(self, line: bytes) -> Answer:
        answer = super()._decode(line)
        return answer_alone(with_citations_upgraded(answer, self.providers.get(answer.provider)))


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / "run.json"
        self.answers = AnswerLog(path / "answers.jsonl", Answer)
        self.verdicts = Log(path / "verdicts.jsonl", Verdict)
        self.charges = Log(path / "charges.jsonl", Charge, remedy="The report's spend may leave out its call.")
        self.pages = Log(path / "pages.jsonl", FetchedPage)
        self.corrections = Log(path / "corrections.jsonl", Correction, remedy="Run `askbench correct` again.")

    @property
    def _logs(self) -> tuple[Log[Any], ...]:
        logs = self.answers, self.verdicts, self.charges, self.own_pages, self.own_corrections
        return tuple(log for log in logs if log is not None)

    @property
    def own_corrections(self) -> Log[Correction] | None:
        """None where a file of the user's own has that name. It is never read, added to or removed."""
        stored = as_stored(self.corrections.path)
        records = list(first_records(stored)) if stored.is_file() else []
        return None if records and not any("corrected_at" in each for each in records) else self.corrections

    def _has_stray_pages(self) -> bool:
        """A corpus of the user's own may well be called pages.jsonl. It is never read, added to or removed."""
        stored = as_stored(self.pages.path)
        if not (stored.is_file() and stored.stat().st_size):
            return False
        records = list(first_records(stored))
        return bool(records) and not any(each.get("status") in get_args(PageStatus) for each in records)

    @property
    def own_pages(self) -> Log[FetchedPage] | None:
        return None if self._has_stray_pages() else self.pages

    def pages_to_add_to(self) -> Log[FetchedPage]:
        if self._has_stray_pages():
            raise UserError(f"{self.pages.path} is not askbench's, which keeps fetched pages under that name. Move it.")
        return self.pages

    def has_run(self) -> bool:
        return as_stored(self.manifest).exists()

    def load(self) -> Run | None:
        """The folder's run; None where there is none yet."""
        self._refuse_stray_answers()
        if not self.has_run():
            return None
        for log in self._logs:
            check_record_lengths(log.path)
        manifest = as_stored(self.manifest)
        try:
            with reading(manifest) as file:
                data = json.load(file)
            if data["format"] > FORMAT:
                raise UserError(
                    f"{manifest} is in format {data['format']}, and this askbench reads up to {FORMAT}. "
                    "Upgrade askbench."
                )
            run, keys = without_keys(run_from_json(data))
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise UserError(f"{manifest} is damaged ({error}). Restore it, or use another folder.") from None
        self.answers.providers = run.providers
        if keys:
            warn(
                f"{manifest} holds a key. It is hidden in all that askbench writes, but the folder is not safe to "
                "share until `askbench grade` or `run` has been run in it. If it was ever shared, replace the key."
            )
            for log in self._logs:
                log.secrets = Secrets(keys)
        return run

    def require(self) -> Run:
        if run := self.load():
            return run
        if any(self.path.glob("*/run.json*")):
            raise UserError(f"{self.path} is a folder of runs. Name one, or give them all as {self.path / '*'}.")
        raise UserError(f"There is no run in {self.path}. Give the folder that `askbench run` wrote.")

    def save(self, run: Run) -> None:
        if run.protected:
            self._keep_out_of_git()
        for log in self._logs:  # First, since only the old run.json tells what to look for.
            log.remove_secrets()
        write_atomically(self.manifest, encode(run_as_json(run), indent=1))
        archive_of(self.manifest).unlink(missing_ok=True)

    def _keep_out_of_git(self) -> None:
        warn(f"{self.path} and the cache will hold text that its authors ask never to be published. Share neither.")
        ignore = self.path / ".gitignore"
        lines = ignore.read_bytes().splitlines() if ignore.exists() else []
        if b"*" not in lines:
            ignore.write_bytes(b"\n".join([*lines, b"*", b""]))

    def clean(self) -> None:
        """Remove the run, and nothing else that the folder holds."""
        self._refuse_stray_answers()
        remove_output(self.path)
        for path in (*(log.path for log in reversed(self._logs)), self.manifest):
            archive_of(path).unlink(missing_ok=True)
            path.unlink(missing_ok=True)

    def _refuse_stray_answers(self) -> None:
        """Refuse an answers.jsonl with no run.json, since it may be another tool's or the user's own."""
        if not self.has_run() and self.answers.exists():
            raise UserError(f"{self.path} has answers.jsonl but no run.json. Restore it, or use another folder.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock, which allows one writer at a time. The system releases it if its holder is killed."""
        from filelock import FileLock, Timeout

        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file. Give a folder for the run.")
        made_here = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise UserError(
                f"Another askbench is writing to {self.path}. Wait for it, or use another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()
            if not self.has_run():  # A run that was refused leaves nothing behind.
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    if made_here:
                        self.path.rmdir()


def run_as_json(run: Run) -> Json:
    """Format 1 has each set's brand beside its other settings, and always in full."""
    data = msgspec.to_builtins(run)
    for stored in (plan["set"] for plan in data["sets"]):
        stored["brand"] = stored["settings"].pop("brand", msgspec.to_builtins(Brand()))
    return data


def run_from_json(data: Json) -> Run:
    run = decode(data, Run)
    brands = (decode(plan["set"].get("brand") or {}, Brand) for plan in data["sets"])
    plans = (replace(plan, set=with_brand(plan.set, brand)) for plan, brand in zip(run.sets, brands, strict=True))
    return replace(run, sets=tuple(plans))

"""The demo's corpus: the docstrings of the running Python's standard library."""

import builtins
import importlib
import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from bench.files import ignoring_warnings

DOCS = "https://docs.python.org/3/library"

# Imported and not parsed, as much of the library is written in C. These do nothing when they are imported.
# They are the everyday modules only, since the demo's time grows with its corpus.
_MODULES = """
    asyncio base64 bisect builtins calendar collections concurrent.futures contextlib copy csv dataclasses
    datetime difflib enum filecmp fnmatch fractions functools gc getpass glob graphlib hashlib heapq html
    itertools json logging math operator os os.path pathlib pprint queue random re secrets shlex shutil signal
    statistics string subprocess sys tempfile textwrap threading time timeit unicodedata urllib.parse uuid
    zipfile
"""
MODULES = tuple(_MODULES.split())

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def write_stdlib_corpus(path: Path) -> int:
    """Write a JSONL corpus with a document for each docstring, and say how many there are."""
    with ignoring_warnings():  # Deprecated names warn when they are looked at.
        documents = list(_documents())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{json.dumps(document)}\n" for document in documents).encode())
    return len(documents)


def _documents() -> Iterator[dict[str, str]]:
    modules = dict(_importable())
    members = {name: dict(_public_members(module)) for name, module in modules.items()}
    classes = {member for found in members.values() for member in found.values() if inspect.isclass(member)}
    for module_name, module in modules.items():
        if module.__doc__:
            yield _document(f"{DOCS}/{module_name}.html", module_name, module.__doc__)
        for name, member in members[module_name].items():
            dotted = name if module is builtins else f"{module_name}.{name}"
            for title, docstring in _docstrings(dotted, member, classes):
                page = _builtins_page(title, member) if module is builtins else module_name
                yield _document(f"{DOCS}/{page}.html#{title}", title, docstring)


def _document(url: str, title: str, docstring: str) -> dict[str, str]:
    return {"url": url, "title": title, "text": ADDRESS.sub("", inspect.cleandoc(docstring))}


def _importable() -> Iterator[tuple[str, ModuleType]]:
    for name in MODULES:
        try:
            yield name, importlib.import_module(name)
        except ImportError:  # Python can be built without some of them.
            continue


def _public_members(module: ModuleType) -> Iterator[tuple[str, object]]:
    """Its own functions and classes: not what it imports, nor an alias such as os.error."""
    declared = getattr(module, "__all__", None)
    for name in sorted(set(declared or dir(module))):
        member = getattr(module, name, None)
        home = str(getattr(member, "__module__", "")).lstrip("_")
        if name.startswith("_") or not (declared or home.startswith(module.__name__)):
            continue
        if inspect.isroutine(member) or (inspect.isclass(member) and member.__name__ == name):
            yield name, member


def _docstrings(dotted: str, member: object, classes: set[type]) -> Iterator[tuple[str, str]]:
    if isinstance(member.__doc__, str) and member.__doc__.strip():
        yield dotted, member.__doc__
    if not inspect.isclass(member):
        return
    # What a public base class says is listed there alone. A private one, as in pathlib, has no page.
    public_bases = [base for base in member.__mro__[1:] if base in classes]
    for name in dir(member):
        docstring = _method_docstring(member, name)
        if docstring and all(docstring != _method_docstring(base, name) for base in public_bases):
            yield f"{dotted}.{name}", docstring


def _method_docstring(owner: type, name: str) -> str | None:
    method = None if name.startswith("_") else getattr(owner, name, None)
    return inspect.getdoc(method) if inspect.isroutine(method) or isinstance(method, property) else None


def _builtins_page(title: str, member: object) -> str:
    if inspect.isclass(member) and issubclass(member, BaseException):
        return "exceptions"
    return "stdtypes" if "." in title else "functions"

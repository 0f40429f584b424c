"""Which model a name or a folder means, where its files are, and which of its layers to read."""

import hashlib
import importlib.util
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError, how_to_install

DEFAULT_MODEL = "roberta-large"
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


class Shape(NamedTuple):
    """As much of a config as tells the known models apart."""

    architecture: str
    layers: int
    width: int
    vocabulary: int


class Tuned(NamedTuple):
    shape: Shape
    layer: int


# The layers are those that the bert-score package found to agree best with human ratings.
KNOWN = {
    "FacebookAI/roberta-large": Tuned(Shape("roberta", 24, 1024, 50265), 17),
    "FacebookAI/roberta-large-mnli": Tuned(Shape("roberta", 24, 1024, 50265), 19),
    "FacebookAI/roberta-base": Tuned(Shape("roberta", 12, 768, 50265), 10),
    "distilbert/distilroberta-base": Tuned(Shape("roberta", 6, 768, 50265), 5),
    "distilbert/distilbert-base-uncased": Tuned(Shape("distilbert", 6, 768, 30522), 5),
    "distilbert/distilbert-base-multilingual-cased": Tuned(Shape("distilbert", 6, 768, 119547), 5),
    "google-bert/bert-large-uncased": Tuned(Shape("bert", 24, 1024, 30522), 18),
    "google-bert/bert-base-uncased": Tuned(Shape("bert", 12, 768, 30522), 9),
    "google-bert/bert-base-multilingual-cased": Tuned(Shape("bert", 12, 768, 119547), 9),
    "google-bert/bert-base-chinese": Tuned(Shape("bert", 12, 768, 21128), 8),
}
_BY_ALIAS = {alias.casefold(): repo for repo in KNOWN for alias in (repo, repo.partition("/")[2])}
ADVICE = "Use roberta-large, roberta-base, distilbert-base-uncased or bert-base-uncased, or a folder that holds one."


def require_extra() -> None:
    if not all(importlib.util.find_spec(package) for package in ("tokenizers", "huggingface_hub")):
        raise UserError(
            "BERTScore needs the extra askbench[similarity], which is not installed.\n" + how_to_install("similarity")
        )


def model_name(spec: str) -> str:
    """The name under which verdicts are stored and published, which is why it is never a path."""
    if folder := _folder(spec):
        return f"{folder.name}@{_fingerprint(spec)}"
    return _BY_ALIAS.get(spec.casefold(), spec)


def tuned_layer(spec: str, shape: Shape) -> int:
    """A model that is not known by name, such as a folder, takes the layer of the first known one of its shape."""
    named = [KNOWN[_BY_ALIAS[spec.casefold()]]] if spec.casefold() in _BY_ALIAS else []
    for tuned in [*named, *KNOWN.values()]:
        if tuned.shape == shape:
            return tuned.layer
    raise UserError(f"BERTScore has no tuned layer for the model '{spec}'.\n{ADVICE}")


def model_file(spec: str, name: str, *, offline: bool) -> Path:
    folder = _folder(spec)
    if not folder:
        return (_cached if offline else _download)(model_name(spec), name)
    if not (folder / name).is_file():
        raise UserError(f"The BERTScore folder '{spec}' has no {name}. It needs {CONFIG}, {TOKENIZER} and {WEIGHTS}.")
    return folder / name


def _folder(spec: str) -> Path | None:
    """The folder that `spec` names, or None if it has the form of a name on the hub."""
    try:
        path = Path(spec).expanduser()
        if spec and path.is_dir():
            return path.resolve()
    except (OSError, RuntimeError) as error:
        raise UserError(f"Cannot open the BERTScore folder '{spec}': {error}") from error
    if not spec or path.is_absolute() or spec.startswith(".") or spec.count("/") > 1 or "\\" in spec:
        raise UserError(f"The BERTScore model '{spec}' is neither a folder nor a name on Hugging Face.\n{ADVICE}")
    return None


def _fingerprint(spec: str) -> str:
    """Hashes samples from all through the weights: reading the whole of them would take seconds."""
    config, weights = (model_file(spec, name, offline=True) for name in (CONFIG, WEIGHTS))
    try:
        size = weights.stat().st_size
        digest = hashlib.sha256(config.read_bytes() + str(size).encode())
        with weights.open("rb") as file:
            for offset in range(0, size, max(size // 256, 4096)):
                file.seek(offset)
                digest.update(file.read(4096))
    except OSError as error:
        raise UserError(f"Cannot read the BERTScore folder '{spec}': {error.strerror}.") from error
    return digest.hexdigest()[:8]


def _cached(repo: str, name: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(repo, name)
    except ValueError:  # A malformed name, which no cache holds.
        found = None
    if not isinstance(found, str):
        raise UserError(
            f"The BERTScore model '{repo}' is not on this computer, and cannot be downloaded offline.\n"
            "Run once online, or give --bertscore-model a folder that holds it."
        )
    return Path(found)


def _download(repo: str, name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repo, name))
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise UserError(f"Hugging Face has no public model '{repo}'.\n{ADVICE}") from error
    except Exception as error:  # The hub lets its HTTP client's errors through, and changes client between versions.
        if isinstance(error, errors.EntryNotFoundError) and not isinstance(error, errors.LocalEntryNotFoundError):
            raise UserError(f"The model '{repo}' has no {name}, which BERTScore needs.\n{ADVICE}") from error
        cause = " ".join(str(error.__cause__ or error).split())[:120] or type(error).__name__
        raise UserError(
            f"Cannot download the BERTScore model '{repo}' from Hugging Face: {cause}\n"
            "Check the name and the network, or give --bertscore-model a folder that holds it."
        ) from error

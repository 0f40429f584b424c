"""Reads a safetensors file: the length of a JSON header, that header, then the tensors' bytes."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LONGEST_HEADER = 100_000_000  # The format's own limit.


class Weights:
    """Memory-mapped, so that the layers past the tuned one are never read."""

    def __init__(self, path: Path, prefix: str) -> None:
        raw = np.asarray(np.memmap(path, np.uint8, "r"))
        start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
        if start > min(len(raw), _LONGEST_HEADER):
            raise ValueError(f"{path.name} is not in the safetensors format")
        self._data = raw[start:]
        # A model that was saved with a task's head has a prefix, and old ones say gamma and beta.
        self._entries = {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): entry
            for name, entry in json.loads(raw[8:start].tobytes()).items()
        }

    def __getitem__(self, name: str) -> Floats:
        entry = self._entries[name]
        begin, end = entry["data_offsets"]
        if end > len(self._data):
            raise ValueError("the weights are cut short")
        values = self._data[begin:end].view(_TYPES[entry["dtype"]])
        if entry["dtype"] == "BF16":  # The upper half of a float32.
            values = (values.astype("<u4") << 16).view("<f4")
        # BLAS needs aligned float32. What is not, such as roberta-base, is copied once here and not at each use.
        return np.require(values.reshape(entry["shape"]), np.float32, ["ALIGNED"])

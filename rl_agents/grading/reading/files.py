"""Opens a submitted file. Nothing in it is ever unpickled or run."""

import json
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

_BASE_BYTES = 1_000_000
_BYTES_PER_PAIR = 200
_REFUSED = {
    b"PK\x03\x04": "a zip file, such as an .npz or a workbook: save one table as .npy or CSV",
    b"\x80": "a pickle, which could run code and is never opened: save it as .npy, JSON or CSV",
}


def read_file(path: Path, n_pairs: int) -> Any:
    """An array, what JSON holds, or else the file's text."""
    if not path.is_file():
        raise ValueError("there is no such file")
    limit = _BASE_BYTES + _BYTES_PER_PAIR * n_pairs
    if path.stat().st_size > limit:
        raise ValueError(f"it is past this problem's limit of {limit:,} bytes")
    data, suffix = path.read_bytes(), path.suffix.lower()
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _array(path)
    for magic, what in _REFUSED.items():
        if data.startswith(magic):
            raise ValueError(f"it is {what}")
    text = data.decode("utf-8-sig", errors="replace")
    if suffix == ".json" or (suffix != ".csv" and text.lstrip().startswith(("{", "["))):
        try:
            return json.loads(data, object_pairs_hook=_without_repeats)
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise ValueError(f"it is not JSON: {error}") from None
    if "\0" in text:
        raise ValueError("it is neither .npy nor UTF-8 text: save it as one of these")
    return text


def _array(path: Path) -> Any:
    try:  # mapping the file refuses a header that claims more than is there
        with warnings.catch_warnings(action="ignore"):
            return np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        if "Python objects" in str(error):
            raise ValueError(
                "it holds pickled objects, which could run code and are never opened: "
                "save an array of numbers, or JSON"
            ) from None
        raise ValueError("it is a cut off or damaged .npy file") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"it gives {key!r:.40} twice")
        entries[key] = value
    return entries

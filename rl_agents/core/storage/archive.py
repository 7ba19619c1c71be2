"""The saved file: an .npz of arrays, one of which holds a JSON header. Never a pickle."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from rl_agents.core.storage.atomic import PathLike, atomic_write
from rl_agents.core.storage.plain import Arrays

VERSION = 1

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError)


def write(path: PathLike, contents: dict[str, Any], arrays: Arrays, what: str = "agent") -> None:
    kind, digest = f"rl-classics {what}", _digest(contents, arrays)
    header = {"format": kind, "version": VERSION, "digest": digest, **contents}
    members: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8)
    } | arrays
    with atomic_write(_with_suffix(Path(path))) as file:
        np.savez(file, **members)


def read(path: PathLike, what: str = "agent") -> tuple[dict[str, Any], Arrays]:
    source = Path(path) if Path(path).is_file() else _with_suffix(Path(path))
    with source.open("rb") as file:
        try:
            members = np.lib.npyio.NpzFile(file, allow_pickle=False)
            contents = json.loads(members["header"].tobytes())
            kind, version, digest = (contents.pop(key) for key in ("format", "version", "digest"))
            ours = (kind, version) == (f"rl-classics {what}", VERSION)
            arrays = {name: members[name] for name in members if ours and name != "header"}
            is_whole = digest == _digest(contents, arrays)
        except (*_DAMAGED, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{source} is cut off, damaged or not a saved {what}") from error
    if kind != f"rl-classics {what}":
        raise ValueError(f"{source} is not a saved {what}")
    if version != VERSION:
        raise ValueError(
            f"{source} has format version {version}, and this release reads up to {VERSION}: "
            "upgrade rl-classics"
        )
    if not is_whole:
        raise ValueError(f"{source} has been damaged or edited since it was saved")
    return contents, arrays


def _with_suffix(path: Path) -> Path:
    return path if path.suffix else path.with_suffix(".npz")


def _digest(contents: dict[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(contents, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()

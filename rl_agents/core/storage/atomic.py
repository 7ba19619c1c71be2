"""Writes a file in one step, so that a failure or a kill leaves the old one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike, mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
    """Like `open`, but the file takes its name only when the block ends without an error.

    Missing folders are made, a link is followed, and an old file's permissions are kept.
    """
    if mode not in ("w", "wb"):
        raise ValueError(f'mode must be "w" or "wb", as the whole file is replaced, not {mode!r}')
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is a folder or a device: name a file")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open(mode, **options) as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename != str(draft):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None  # the name that users know
    finally:
        if draft.exists():  # on a read-only disk, even unlinking nothing is an error
            draft.unlink()

"""A problem as a small JSON file: one of our ids, and its arguments."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FORMAT = "rl-classics problem"
VERSION = 1
MAX_BYTES = 10_000_000

_KEYS = ("format", "version", "id", "arguments", "seed")
_EXAMPLE = '{"id": "Gambler-v0", "arguments": {"goal": 64}}'
# How an env is shown and checked is the caller's choice.
_NOT_ARGUMENTS = ("id", "render_mode", "disable_env_checker")


def as_text(env_id: str, arguments: Mapping[str, Any], seed: int) -> str:
    """JSON with a line per argument, and per row of a map."""
    lines = []
    for name, value in arguments.items():
        text = json.dumps(value, indent=6 if name == "layout" else None)
        lines.append(f'    "{name}": ' + text.replace("\n]", "\n    ]"))
    head = {"format": FORMAT, "version": VERSION, "id": env_id, "seed": seed}
    opening = json.dumps(head, indent=2).removesuffix("\n}")
    return opening + ',\n  "arguments": {\n' + ",\n".join(lines) + "\n  }\n}\n"


def read(path: Path) -> tuple[str, dict[str, Any]]:
    """The id as it is typed there, and the arguments. JSON cannot give them a `Path` to read."""
    if not path.is_file():
        raise ValueError("there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
    try:
        contents = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if not isinstance(contents, dict) or contents.get("format", FORMAT) != FORMAT:
        raise ValueError(f"it is not a problem, which looks like {_EXAMPLE}")
    if (version := contents.get("version", VERSION)) not in (VERSION, str(VERSION)):
        raise ValueError(
            f"it has format version {version!r:.20}, and this release reads up to {VERSION}: "
            "upgrade rl-classics"
        )
    env_id, arguments = contents.get("id"), contents.get("arguments")
    if not isinstance(env_id, str):
        raise ValueError(f'it has no "id". A problem looks like {_EXAMPLE}')
    if unknown := [key for key in contents if key not in _KEYS]:
        raise ValueError(f"{unknown[0]!r:.40} is not a key. A problem looks like {_EXAMPLE}")
    if not isinstance(arguments, dict | None):
        raise ValueError(f'its "arguments" need names, as in {_EXAMPLE}')
    for name in set(arguments or ()).intersection(_NOT_ARGUMENTS):
        raise ValueError(f"{name} is not an argument of the problem")
    return env_id, arguments or {}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Every key of ours is in lower case, and `rewards` takes its symbols in either."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if (key := key.strip().lower()) in entries:
            raise ValueError(f"it gives {key!r:.40} twice")
        entries[key] = value
    return entries

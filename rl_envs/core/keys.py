"""Which keys take which action, worked out from the actions' names."""

import re
from collections.abc import Sequence

_PAD = "qweasdzxc"  # three rows of three, as they lie on the keyboard
_UNDER_DIGITS = "qwertyuio"  # below 1 to 9
_COMPASS = ("up-left", "up", "up-right", "left", "stay", "right", "down-left", "down", "down-right")
_SQUARES = (
    *("top left", "top", "top right"),
    *("left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)
_THRUSTS = tuple(
    f"up {up}, right {right}" for up in ("+1", "0", "-1") for right in ("-1", "0", "+1")
)
_STEERING = (
    {"reverse": "left", "coast": "down", "forward": "right"},
    {"forward": "up", "backward": "down", "clockwise": "right", "anticlockwise": "left"},
)


def action_keys(names: Sequence[str]) -> list[list[str]]:
    """For each action, its keys by pygame's names, the most natural first. "a+b" is both held."""
    if len(names) == 1:
        return [["space"]]
    keys, taken = [], set()
    for action, name in enumerate(names):
        wanted = [*_by_meaning(name, names), _by_number(name, action)]
        keys.append([key for key in wanted if key and key not in taken])
        taken.update(wanted)
    return keys


def keys_to_action(names: Sequence[str]) -> dict[tuple[int, ...], int]:
    """The same as Gymnasium's `play` wants it."""
    import pygame

    def code(key: str) -> int:
        return ord(key) if len(key) == 1 else getattr(pygame, f"K_{key.upper()}")

    return {
        tuple(map(code, key.split("+"))): action
        for action, keys in enumerate(action_keys(names))
        for key in keys
    }


def _by_meaning(name: str, names: Sequence[str]) -> list[str]:
    if len(names) > len(_PAD) + 1:
        return []
    if set(names) == set(_SQUARES):
        return [_PAD[_SQUARES.index(name)]]
    if name in _COMPASS or name in _THRUSTS:
        place = (_COMPASS if name in _COMPASS else _THRUSTS).index(name)
        arrows = _COMPASS[place].replace("-", "+").replace("stay", "space")
        return [arrows, _PAD[place]] if len(names) in (8, 9) else [arrows]
    for steering in _STEERING:
        if set(names) == set(steering):
            return [steering[name]]
    initials = [other[:1].lower() for other in names]
    initial = name[:1].lower()
    return [initial] if "a" <= initial <= "z" and initials.count(initial) == 1 else []


def _by_number(name: str, action: int) -> str | None:
    """The action's digit. Below 1 lies the key for -1 or 10, below 2 that for -2 or 20, ..."""
    number = int(name) if re.fullmatch(r"[+-]?[0-9]{1,3}", name) else action
    if 0 <= number < 10:
        return str(number)
    if -10 < number < 0:
        return _UNDER_DIGITS[-number - 1]
    return _UNDER_DIGITS[number // 10 - 1] if number in range(10, 100, 10) else None

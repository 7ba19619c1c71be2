"""Writes gallery.md and its pictures from the catalog and the docstrings: `make gallery`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from PIL import Image

from rl_agents import solve
from rl_envs import CATALOG, FiniteEnv
from rl_envs.catalog import Entry

PAGE = Path(__file__).with_name("gallery.md")
PICTURES = Path(__file__).with_name("pictures") / "gallery"

_INTRODUCTION = """\
# Gallery

<!-- `make gallery` writes this page. Edit rl_envs/catalog.py and the problems' docstrings. -->

Every id, in the book's order. "Book" marks a name that Gymnasium has taken. Each argument is a
keyword of `gym.make`. All ids also take `gamma` and `render_mode`, and those with a model take
`reward_shift`: see [environments.md](environments.md).

A picture shows an optimal policy at work where `solve` finds one, and random actions elsewhere.

| Id | In the book | Problem |
|---|---|---|"""
_MOST_STEPS = 70
_SLOW_TO_CHANGE = {"NonstationaryBandit-v0": 5000}


def page() -> str:
    lines = [_INTRODUCTION]
    lines += [f"| {_link(entry)} | {entry.place} | {entry.title} |" for entry in CATALOG.values()]
    described: dict[str, Entry] = {}
    for entry in CATALOG.values():
        lines += _section(entry, described.setdefault(entry.entry_point, entry))
    return "\n".join(lines) + "\n"


def picture(env_id: str) -> Image.Image:
    """The longest of a few episodes, just before it ends."""
    env: Any = gym.make(env_id, render_mode="rgb_array")
    inner = env.unwrapped
    is_solvable = isinstance(inner, FiniteEnv) and inner.gamma is not None
    policy = solve(env).policy if is_solvable else None

    def play(seed: int, most_steps: int = _SLOW_TO_CHANGE.get(env_id, _MOST_STEPS)) -> int:
        env.reset(seed=seed)
        rng = np.random.default_rng(seed)
        for step in range(most_steps):
            legal = np.flatnonzero(inner.action_masks())
            if any(env.step(rng.choice(legal) if policy is None else policy[inner.s])[2:4]):
                return step
        return most_steps

    seed = max(range(8), key=play)
    play(seed, max(1, play(seed)))
    return Image.fromarray(env.render()).quantize(128)


def _section(entry: Entry, first_of_its_class: Entry) -> Iterator[str]:
    env: Any = gym.make(entry.id).unwrapped
    yield f"\n## {entry.id}\n\n{entry.title} ({entry.place}).\n"
    yield f'<img src="pictures/gallery/{entry.id}.png" alt="{entry.title}" width="520">\n'
    yield "| Observation | Actions | Task | Model |\n|---|---|---|---|"
    model = f"{len(env.states):,} states" if isinstance(env, FiniteEnv) else "none"
    yield _row(_observations(env.observation_space), _actions(env), _task(entry, env), model)
    yield "\n" + _filled(f"**Known answer.** {entry.answer}")
    values = _defaults(type(env)) | dict(entry.kwargs)
    if first_of_its_class is not entry:
        differing = first_of_its_class.kwargs | entry.kwargs
        changed = [f"`{name}={_shown(values[name])}`" for name in differing]
        yield "\n" + _filled(f"This is {_link(first_of_its_class)} with {', '.join(changed)}.")
        return
    yield "\n" + re.split(r"\n+(?:Args|Attributes):\n", inspect.getdoc(type(env)) or "")[0]
    if arguments := _listed(type(env), "Args"):
        yield "\n| Argument | Default | Meaning |\n|---|---|---|"
    for name, meaning in arguments.items():
        default = "" if name.startswith("*") else f"`{_shown(values[name])}`"
        yield _row(f"`{name}`", default, meaning)
    if attributes := _listed(type(env), "Attributes"):
        yield "\n| On `env.unwrapped` | Meaning |\n|---|---|"
        yield from (_row(f"`{name}`", meaning) for name, meaning in attributes.items())


def _listed(env_class: type, heading: str) -> dict[str, str]:
    """What the class's docstring says of each name under this heading."""
    block = re.search(rf"^{heading}:\n((?: .*\n?)+)", inspect.getdoc(env_class) or "", re.M)
    listed = re.findall(r"^    (\S[^:]*): (.*(?:\n {8}.*)*)", block[1] if block else "", re.M)
    return {name: " ".join(said.split()) for names, said in listed for name in names.split(", ")}


def _defaults(env_class: type) -> dict[str, Any]:
    return {
        name: parameter.default
        for base in reversed(env_class.__mro__)
        for name, parameter in inspect.signature(base.__init__).parameters.items()
    }


def _observations(space: Any) -> str:
    if isinstance(space, Discrete):
        return f"`Discrete({space.n})`"
    ranges = [f"{low:.4g} to {high:.4g}" for low, high in zip(space.low, space.high, strict=True)]
    return f"`Box` of {len(ranges)}: " + ", ".join(ranges if len(set(ranges)) > 1 else ranges[:1])


def _actions(env: Any) -> str:
    names = env.action_names
    shown = names if len(names) <= 9 else [*names[:2], "...", names[-1]]
    return f"{len(names)}: " + ("; " if "," in names[0] else ", ").join(shown)


def _task(entry: Entry, env: Any) -> str:
    parts = ["continuing" if env.continuing else "episodic"]
    parts.append("average reward" if env.gamma is None else f"gamma {env.gamma:g}")
    if limit := gym.spec(entry.id).max_episode_steps:
        parts.append(f"time limit {limit}")
    return ", ".join(parts)


def _shown(value: Any) -> str:
    """A map or a long table is in the picture."""
    text = f"{value:.6g}" if isinstance(value, float) else repr(value).replace("'", '"')
    return text if len(text) <= 60 and "\\n" not in text else "..."


def _link(entry: Entry) -> str:
    return f"[{entry.id}](#{entry.id.lower()})"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _filled(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    for env_id in CATALOG:
        picture(env_id).save(PICTURES / f"{env_id}.png", optimize=True)
    PAGE.write_text(page(), "utf-8", newline="\n")

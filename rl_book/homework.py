"""`rl-book variant`"""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from rl_agents import Solution, atomic_write, solve
from rl_book import problem_files, problems
from rl_book.variants import make_variant
from rl_envs import Overlay, draw


def write_homework(typed_id: str, seed: int, out: Path, force: bool) -> None:
    base = problems.find(typed_id)
    if base.path is not None:
        raise ValueError(f"{base.path} is a file: a variant is drawn from an id, such as {base.id}")
    problem = make_variant(base.id, seed)
    env = problem.make()
    best = solve(env)
    is_file = out.suffix.lower() == ".json" and not out.is_dir()
    path = out if is_file else out / f"{problem.id.removesuffix('-v0')}-{seed}.json"
    key = path.with_name(f"{path.stem}-key.json")
    solution = Overlay(values=best.values, policy=best.optimal_actions)
    files = {
        path: problem_files.as_text(problem.id, problem.arguments, seed).encode(),
        path.with_suffix(".png"): _png(draw(env)),
        key: _key(env.unwrapped, best).encode(),
        key.with_suffix(".png"): _png(draw(env, solution)),
    }
    for target, contents in files.items():
        if target.is_dir():
            raise IsADirectoryError(f"{target} is a folder. Nothing was written")
        if not force and target.exists() and not _holds(target, contents):
            raise FileExistsError(
                f"{target} is there already, and differs. Nothing was written: pass --force to "
                "replace it, or another --out"
            )
    for target, contents in files.items():
        with atomic_write(target) as file:
            file.write(contents)
    names = list(files)
    print(f"For the student: {names[0]} and {names[1]}")
    print(f"The answer key:  {names[2]} and {names[3]}")
    print(f"To mark an answer: rl-book check {path} FILE")


def _key(env: Any, best: Solution) -> str:
    """Every optimal action and the value of each state, by its label, a line each."""
    live = np.flatnonzero(~env.model.terminal)
    actions = [[env.action_names[i] for i in np.flatnonzero(row)] for row in best.optimal_actions]
    values = [float(f"{value:.10g}") for value in best.values]

    def table(entries: list[Any]) -> str:
        return ",\n".join(f'    "{env.states[s]}": {json.dumps(entries[s])}' for s in live)

    return (
        '{\n  "format": "rl-classics answer",\n  "version": 1,\n'
        f'  "policy": {{\n{table(actions)}\n  }},\n  "values": {{\n{table(values)}\n  }}\n}}\n'
    )


def _png(picture: Any) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def _holds(path: Path, contents: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(contents) and path.read_bytes() == contents

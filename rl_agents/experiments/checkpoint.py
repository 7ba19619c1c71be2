"""Keeps each finished piece of a study in a file named after all that decides its numbers."""

import hashlib
import json
from pathlib import Path
from typing import Any

from rl_agents.core.storage import archive
from rl_agents.experiments.fingerprint import describe
from rl_agents.experiments.plan import Plan
from rl_agents.experiments.tally import Totals
from rl_agents.experiments.workers import Piece

_KIND = "piece of a study"


class Checkpoint:
    def __init__(self, folder: archive.PathLike, plan: Plan) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._plan = describe(vars(plan) | {"measures": list(plan.measures.values())})
        self._settings: dict[int, Any] = {}

    def load(self, piece: Piece) -> Totals | None:
        contents, path = self._place(piece)
        if not path.exists():
            return None
        try:
            found, arrays = archive.read(path, _KIND)
        except ValueError as error:
            raise ValueError(f"{error}. Delete it to run its seeds again") from None
        if found != contents:
            raise ValueError(f"{path} holds other runs than its name says. Delete it")
        return Totals(**arrays)

    def save(self, piece: Piece, totals: Totals) -> None:
        contents, path = self._place(piece)
        archive.write(path, contents, totals._asdict(), _KIND)

    def _place(self, piece: Piece) -> tuple[dict[str, Any], Path]:
        if piece.setting not in self._settings:  # before any run can change what it refers to
            case = piece.case
            self._settings[piece.setting] = describe({"env": case.env, "agent": case.agent})
        contents = {
            "plan": self._plan,
            "setting": self._settings[piece.setting],
            "seeds": list(piece.seeds),
        }
        name = hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()[:32]
        return contents, self._folder / f"{name}.npz"

"""The model that a planner is given."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rl_agents.core import envs, observations
from rl_agents.core.agent import Agent
from rl_agents.core.compiling.structs import Flags, Floats, Integers, Struct, compiled
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.storage.plain import Setting
from rl_agents.exact.problem import read_problem
from rl_agents.exact.reading import checked_mdp


@dataclass(frozen=True, eq=False)
class ModelArrays(Setting):
    """A model as it is saved with its agent, laid out as `exact.mdp.Mdp`.

    There may be one more state than `masks` has rows: the end of a toy-text episode.
    """

    rows: Any
    rewards: Floats
    starts: Any
    next_states: Any
    probabilities: Floats
    terminal: Flags
    masks: Flags
    initial: Floats | None
    is_the_envs: bool = False

    @classmethod
    def read(cls, source: Any, space: observations.Space, is_the_envs: bool) -> Self:
        problem = read_problem(source)
        mdp, first = problem.mdp, observations.bounds(space)[0][0]
        if not np.array_equal(problem.observations, first + np.arange(problem.n_states)):
            raise ValueError("to plan with a model the agent must see its state, which is hidden")
        rows, starts, landings = (a.view(np.int32) for a in (mdp.rows, mdp.starts, mdp.next_states))
        rest = mdp.probabilities, mdp.terminal, problem.masks, problem.initial, is_the_envs
        return cls(rows, problem.rewards, starts, landings, *rest)

    def allows_the_same(self, other: Self) -> bool:
        same_masks = np.array_equal(self.masks, other.masks)
        return same_masks and np.array_equal(self.terminal, other.terminal)

    def check(self) -> None:
        """Kernels trust these arrays, which may have come from a file."""
        legal, no_rewards = np.ones(self.rows.shape, bool), np.zeros(self.probabilities.shape)
        outcomes = self.starts, self.next_states, self.probabilities, no_rewards
        checked_mdp(self.rows, self.rewards, legal, *outcomes, self.terminal)
        n = len(self.masks)
        fits = self.rows[:n].shape == self.masks.shape and self.terminal[n:].all()
        if not fits or (self.initial is not None and self.initial.shape != (n,)):
            raise ValueError("the model's arrays do not fit each other")


class KnownModel(Struct):
    """Serves as a distribution model and as a sample model. Rewards are the expected ones."""

    rows: Any
    rewards: Floats
    starts: Any
    next_states: Any
    probabilities: Floats
    terminal: Flags
    pairs: Integers  # rows of (state, action): all that are legal and not terminal
    chance_before: Floats  # of all the outcomes before each
    chance_to_start_before: Floats  # of the states before each

    def hold(self, arrays: ModelArrays) -> None:
        for name in ("rows", "rewards", "starts", "next_states", "probabilities", "terminal"):
            setattr(self, name, np.ascontiguousarray(getattr(arrays, name)))
        live = ~arrays.terminal[: len(arrays.masks), None]
        self.pairs = np.ascontiguousarray(np.argwhere(arrays.masks & live), np.int64)
        self.chance_before = np.append(0.0, arrays.probabilities.cumsum())
        initial = np.empty(0) if arrays.initial is None else arrays.initial
        self.chance_to_start_before = np.append(0.0, initial.cumsum())

    @compiled
    def sample(self, state: int, action: int, rng: Rng) -> int:
        """A next state."""
        row = self.rows[state, action]
        outcome = self._draw(self.chance_before, self.starts[row], self.starts[row + 1], rng)
        return int(self.next_states[outcome])

    @compiled
    def first_state(self, rng: Rng) -> int:
        return self._draw(self.chance_to_start_before, 0, len(self.chance_to_start_before) - 1, rng)

    @compiled
    def _draw(self, before: Floats, first: int, end: int, rng: Rng) -> int:
        low, high = int(first), int(end)
        if high - low > 1:
            point = before[low] + rng.random() * (before[high] - before[low])
            while high - low > 1:
                middle = (low + high) >> 1
                is_past = point >= before[middle]
                low, high = middle if is_past else low, high if is_past else middle
        return low

    @compiled
    def expected_target(self, state: int, action: int, values: Any, gamma: float) -> float:
        """r(s, a) + gamma E[V(s')], where V(s') is `values.max(s')`."""
        row, mean = self.rows[state, action], 0.0
        for outcome in range(self.starts[row], self.starts[row + 1]):
            if not self.terminal[self.next_states[outcome]]:
                mean += self.probabilities[outcome] * values.max(int(self.next_states[outcome]))
        return self.rewards[state, action] + gamma * mean


class GivenModel(Agent):
    """Mix this in before the agent's base, and call `_take_model`."""

    model: KnownModel

    def set_env(self, env: envs.Env | str) -> None:
        """Learn on another env with the same spaces, and with its model unless one was passed."""
        env = envs.as_env(env)
        envs.check_spaces(env, self.observation_space, self.action_space)
        if getattr(self._arguments.get("model"), "is_the_envs", False):
            self._hold(ModelArrays.read(env, self.observation_space, True))
        super().set_env(env)

    def _after_load(self, arguments: dict[str, Any]) -> None:
        saved, now = arguments.get("model"), self._arguments.get("model")
        if now is not None and not (saved is not None and now.allows_the_same(saved)):
            self._hold(now)

    def _take_model(self, model: Any) -> None:
        """`model` is anything that `solve` takes, None for the env's own, or one that was saved."""
        base = self.env.unwrapped
        has_model = hasattr(getattr(base, "model", None), "next_states") or hasattr(base, "P")
        if model is None and not has_model:
            raise TypeError(
                f"{type(self).__name__} needs a model, and {base} has neither a finite one nor a "
                "toy-text P: pass model=, or use DynaQ, which learns one"
            )
        self.model = KnownModel()
        if model is None or (has_model and getattr(model, "is_the_envs", False)):
            self._hold(ModelArrays.read(self.env, self.observation_space, True))
        elif isinstance(model, ModelArrays):
            model.check()
            self._hold(model)
        else:
            self._hold(ModelArrays.read(model, self.observation_space, False))

    def _hold(self, arrays: ModelArrays) -> None:
        masks = self.encoder.masks
        if arrays.masks.shape != masks.shape:
            raise ValueError(
                f"the model has {arrays.masks.shape} states and actions, but the env {masks.shape}"
            )
        live = ~arrays.terminal[: len(masks)]
        if not (live.any() and arrays.masks[live].any(axis=1).all()):
            raise ValueError("the model needs states that are not terminal, each with an action")
        self.model.hold(arrays)
        masks[:] = arrays.masks | ~live[:, None]
        self.encoder.masked = not masks.all()
        self._scale = max(self._scale, 1 + abs(arrays.rewards).max())
        self._arguments["model"] = arrays

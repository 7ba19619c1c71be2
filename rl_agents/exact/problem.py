"""A user's problem: its MDP, and what ties that to the env."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.envs import Env, as_env, discount
from rl_agents.exact import guards, reading
from rl_agents.exact.mdp import Flags, Floats, Mdp


@dataclass(frozen=True, eq=False)
class Problem:
    """The MDP may have one state more than the env: the end of a toy-text episode."""

    mdp: Mdp
    rewards: Floats  # as the MDP's, but an illegal action has that of the one it acts as
    observations: NDArray[np.integer]  # (states,)
    masks: Flags  # (states, actions), as the env shows them to an agent
    initial: Floats | None
    first_action: int = 0
    env: Env | None = None

    @property
    def n_states(self) -> int:
        return len(self.observations)

    def discount(self, gamma: float | None) -> float:
        if self.env is not None:
            return discount(self.env, gamma)
        if gamma is None:
            raise ValueError("a model without its env does not state a discount: pass gamma=")
        return checks.number("gamma", gamma, 0, 1)


def read_problem(source: Any) -> Problem:
    """From an env, its id, a bare model or a bare toy-text `P`."""
    if _is_model(source):
        return _from_model(source)
    if isinstance(source, Mapping | list):
        return _from_toy_text(source)
    env = as_env(source)
    base: Any = env.unwrapped
    if not _is_model(getattr(base, "model", None)) and getattr(base, "P", None) is None:
        raise TypeError(f"{base} has neither a finite model nor a toy-text P to solve")
    guards.refuse_changed(env)
    if _is_model(getattr(base, "model", None)):
        problem = _from_model(base.model)
    else:
        problem = _from_toy_text(base.P, base)
    initial = problem.initial if guards.starts_as_stated(env) else None
    return replace(problem, env=env, initial=initial)


def _is_model(source: Any) -> bool:
    return hasattr(source, "next_states")


def _from_model(model: Any) -> Problem:
    mdp, rewards = reading.checked_mdp(*(getattr(model, name) for name in reading.MODEL_ARRAYS))
    observations = reading.shaped("observations", model.observations, np.int64, (mdp.n_states,))
    return Problem(mdp, rewards, observations, mdp.allowed, _initial(model.initial, mdp.n_states))


def _from_toy_text(table: Any, env: Any = None) -> Problem:
    states = _indices(table, getattr(env, "observation_space", None))
    first = reading.entry(table, states.start)
    actions = _indices(first, getattr(env, "action_space", None))
    mdp, rewards = reading.toy_text_mdp(table, states, actions)
    masks = mdp.allowed[: len(states)]
    if callable(getattr(env, "action_mask", None)):  # Taxi's advice to agents
        masks = np.array([env.action_mask(state) for state in states], bool)
    initial = _initial(getattr(env, "initial_state_distrib", None), len(states))
    return Problem(mdp, rewards, np.array(states), masks, initial, actions.start)


def _indices(table: Any, space: Any) -> range:
    """The states or actions of `P`: those of the env's space, or else the table's own."""
    if isinstance(space, Discrete):
        return range(space.start, space.start + space.n)
    start = min(table, default=0) if isinstance(table, Mapping) else 0
    if not isinstance(start, int | np.integer):
        raise TypeError(f"the states and actions of P must be whole numbers, not {start!r}")
    return range(start, start + len(table))


def _initial(chances: Any, n_states: int) -> Floats | None:
    if chances is None:
        return None
    initial = reading.shaped("the initial distribution", chances, float, (n_states,))
    if not (initial.min() >= 0 and abs(initial.sum() - 1) <= reading.TOLERANCE):
        raise ValueError("the initial distribution must be probabilities that sum to 1")
    return initial / initial.sum()

"""A user's problem: its MDP, and what ties that to the env."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from operator import length_hint
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.envs import Env, as_env, discount, time_limit
from rl_agents.core.parts.given import TOLERANCE
from rl_agents.exact import guards, reading
from rl_agents.exact.mdp import Flags, Floats, Mdp


@dataclass(frozen=True, eq=False)
class Problem:
    """The MDP may have one state more than the env: the end of a toy-text episode."""

    mdp: Mdp
    rewards: Floats  # as the MDP's, but an illegal action has that of the one it acts as
    outcome_rewards: Floats  # (outcomes,); `rewards` includes their mean
    observations: NDArray[np.integer]  # (states,)
    masks: Flags  # (states, actions), as the env shows them to an agent
    initial: Floats | None
    first_action: int = 0
    env: Env | None = None
    reward_stds: Any = ()  # (outcomes,), if any reward is noisy

    @property
    def n_states(self) -> int:
        return len(self.observations)

    @property
    def time_limit(self) -> int | None:
        """The step at which the env cuts an episode off, if it does."""
        return None if self.env is None else time_limit(self.env)

    def carried(self, name: str) -> Any:
        """Data that the env carries, such as its features, or None."""
        return None if self.env is None else getattr(self.env.unwrapped, name, None)

    def by_state(self, table: Any) -> Any:
        """If states look alike and `table` has a row per observation, give it one per state."""
        if isinstance(table, list | tuple) or getattr(table, "shape", None):
            n_observations = self.observations.max() + 1
            if len(table) == n_observations < self.n_states and self.observations.min() >= 0:
                return np.asarray(table)[self.observations]
        return table

    def padded(self, table: NDArray[Any]) -> NDArray[Any]:
        """A row per state of the env, followed by zeros for any that only the MDP has."""
        spare = np.zeros((self.mdp.n_states - len(table), *table.shape[1:]), table.dtype)
        return np.concatenate([table, spare])

    def state_values(self, name: str, given: Any) -> Floats:
        """A number, or one per state, for each state of the MDP. A terminal state's is 0."""
        given = checks.as_array(name, given)
        given = self.by_state(given) if given.ndim else np.full(self.n_states, given)
        values = self.padded(checks.array(name, given, (self.n_states,)))
        if abs(values).max() > reading.MAX_REWARD:
            raise ValueError(f"{name} must be at most {reading.MAX_REWARD:g} in size")
        return values * ~self.mdp.terminal

    def first_states(self) -> Floats:
        """The chance to start in each state of the MDP."""
        if self.initial is None:
            raise ValueError(
                "the env states no distribution of first states, or overrides the reset that it "
                "came with: set its initial_state_distrib, or pass env.unwrapped.model"
            )
        return self.padded(self.initial)

    def start_value(self, values: Floats) -> float | None:
        """The mean over first states, if they are known. Values may be infinite elsewhere."""
        if self.initial is None:
            return None
        return float((np.where(self.initial > 0, values[: self.n_states], 0) * self.initial).sum())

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
    arrays = (getattr(model, name) for name in reading.MODEL_ARRAYS)
    mdp, rewards, by_outcome = reading.checked_mdp(*arrays)
    observations = reading.shaped("observations", model.observations, np.int64, (mdp.n_states,))
    initial, stds = _initial(model.initial, mdp.n_states), getattr(model, "reward_stds", ())
    return Problem(mdp, rewards, by_outcome, observations, mdp.allowed, initial, reward_stds=stds)


def _from_toy_text(table: Any, env: Any = None) -> Problem:
    states = _indices(table, getattr(env, "observation_space", None))
    # Actions that only some states list must be found missing in the others, and not be left out.
    fullest = max((reading.entry(table, state) for state in states), key=length_hint, default=())
    actions = _indices(fullest, getattr(env, "action_space", None))
    mdp, rewards, by_outcome = reading.toy_text_mdp(table, states, actions)
    masks = mdp.allowed[: len(states)]
    if callable(getattr(env, "action_mask", None)):  # Taxi's advice to agents
        masks = np.array([env.action_mask(state) for state in states], bool)
    initial = _initial(getattr(env, "initial_state_distrib", None), len(states))
    return Problem(mdp, rewards, by_outcome, np.array(states), masks, initial, actions.start)


def _indices(table: Any, space: Any) -> range:
    """The states or actions of `P`: those of the env's space, or else the table's own."""
    if isinstance(space, Discrete):
        return range(space.start, space.start + space.n)
    if not isinstance(table, Sized):
        raise TypeError(f"P must list the outcomes of each state and action, not {table!r:.80}")
    start = min(table, default=0) if isinstance(table, Mapping) else 0
    if not isinstance(start, int | np.integer):
        raise TypeError(f"the states and actions of P must be whole numbers, not {start!r}")
    return range(start, start + len(table))


def _initial(chances: Any, n_states: int) -> Floats | None:
    if chances is None:
        return None
    initial = reading.shaped("the initial distribution", chances, float, (n_states,))
    if not (initial.min() >= 0 and abs(initial.sum() - 1) <= TOLERANCE):
        raise ValueError("the initial distribution must be probabilities that sum to 1")
    return initial / initial.sum()

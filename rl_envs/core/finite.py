"""The base of finite problems: an environment that follows a `FiniteModel`."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike, NDArray

from rl_envs.core import building, checks, tabulating
from rl_envs.core.env import BookEnv
from rl_envs.core.model import FiniteModel, ToyText
from rl_envs.core.model_rules import INDEX, rules_of
from rl_envs.core.rules import Rules
from rl_envs.core.states import States


def read_only(values: ArrayLike) -> NDArray[np.float64]:
    """Data that a problem carries, such as its features."""
    array = np.array(values, float)
    array.flags.writeable = False
    return array


class FiniteEnv(BookEnv):
    """A problem with finitely many states, and its exact model.

    Attributes:
        model: The `FiniteModel`.
        states: A readable label per state; `states.index(label)` is the way back.
    """

    scene = "states:any_scene"
    state_size = 2
    starts_anywhere = True

    def __init__(
        self,
        model: FiniteModel,
        states: States | None = None,
        action_names: Sequence[str] | None = None,
        *,
        gamma: float | None,
        reward_shift: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        self.model = model.shifted(checks.number("reward_shift", reward_shift))
        self.states = States(range(model.n_states)) if states is None else states
        given_names = range(model.n_actions) if action_names is None else action_names
        action_names = list(map(str, given_names))
        if (len(self.states), len(action_names)) != model.rows.shape:
            raise ValueError(
                f"{len(self.states)} state labels and {len(action_names)} action names "
                f"do not fit a {model!r}"
            )
        legal = self._legal_by_observation()
        super().__init__(
            self._make_rules(),
            np.zeros(self.state_size, np.int64),
            Discrete(len(legal)),
            action_names,
            gamma=gamma,
            continuing=not model.terminal.any(),
            legal=legal,
            render_mode=render_mode,
        )

    @staticmethod
    def from_arrays(
        transitions: Any,
        rewards: ArrayLike,
        gamma: float | None,
        *,
        initial: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
        legal: ArrayLike | None = None,
        states: Iterable[Hashable] | None = None,
        action_names: Sequence[str] | None = None,
        **options: Any,
    ) -> FiniteEnv:
        """Make an environment of your own MDP.

        Args:
            transitions: A (states, states) matrix per action, dense or sparse.
            rewards: The reward for each state and action, as (states, actions).
            gamma: The discount, or None for an average-reward task.
            initial: The probability of starting in each state. By default all that are not
                terminal are equally likely.
            terminal: A boolean per state. By default, those that every action keeps in place at
                reward 0.
            legal: A boolean (states, actions) array. By default every action is legal.
            states: A label per state.
            action_names: A name per action.
            **options: `reward_shift` and `render_mode`.
        """
        model = building.from_matrices(
            transitions, rewards, initial=initial, terminal=terminal, legal=legal
        )
        labels = None if states is None else States(_labels("states", states, model.n_states))
        names = (
            None if action_names is None else _labels("action_names", action_names, model.n_actions)
        )
        return FiniteEnv(model, labels, names, gamma=gamma, **options)

    @staticmethod
    def from_rules(
        outcomes: Callable[[Any, Any], Iterable[building.Outcome]],
        actions: int | Iterable[Any],
        start: Any,
        gamma: float | None,
        *,
        terminal: Any = None,
        legal: Callable[[Any, Any], bool] | None = None,
        states: Iterable[Hashable] | None = None,
        observe: Callable[[Any], int] | None = None,
        max_states: int = tabulating.MAX_STATES,
        **options: Any,
    ) -> FiniteEnv:
        """Make an environment of your own rules. A state is any hashable label.

        Args:
            outcomes: Gives each (probability, next state, reward) of `outcomes(state, action)`.
                A fourth entry is the standard deviation of normal noise on the reward. It is
                called here, once for each legal action of each state that is not terminal.
            actions: A label per action, or their number.
            start: The first state, a list of equally likely ones, or a dict of probabilities.
            gamma: The discount, or None for an average-reward task.
            terminal: A state, a list of states, or a test of a state. By default none is.
            legal: A test of a state and an action. By default every action is legal.
            states: All the states, in the order of their indices. By default those that can be
                reached: numbers or tuples sorted, then any others in the order found.
            observe: The whole number that the agent sees in a state. By default its index.
            max_states: More states than this are refused.
            **options: `reward_shift` and `render_mode`.
        """
        problem = tabulating.tabulate(
            outcomes,
            actions,
            start,
            terminal=terminal,
            legal=legal,
            states=states,
            observe=observe,
            max_states=max_states,
        )
        return FiniteEnv(*problem, gamma=gamma, **options)

    @cached_property
    def P(self) -> ToyText:  # noqa: N802
        """The model in the form of Gymnasium's toy-text environments. Editing it has no effect."""
        return self.model.to_toy_text()

    @property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        return self.model.initial

    @property
    def s(self) -> int:
        """The current state, under its toy-text name."""
        return self._state[INDEX]

    @s.setter
    def s(self, state: Any) -> None:
        self._state_array[:2] = self._state_vector(state)

    def __getstate__(self) -> dict[str, Any]:
        attributes = super().__getstate__()
        attributes.pop("P", None)
        # A copy of an array is writeable, whatever the original was.
        attributes["_read_only"] = [
            value
            for value in attributes.values()
            if isinstance(value, np.ndarray) and not value.flags.writeable
        ]
        return attributes

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for array in attributes.pop("_read_only", ()):
            array.flags.writeable = False
        super().__setstate__(attributes)

    @cached_property
    def _all_starts(self) -> NDArray[Any]:
        live = np.flatnonzero(self._can_start())
        return np.column_stack([self.model.observations[live], live]).astype(np.int64)

    def _can_start(self) -> NDArray[np.bool_]:
        """The states among which the option "anywhere" chooses."""
        return ~self.model.terminal

    def _legal_by_observation(self) -> NDArray[np.bool_]:
        """States that look the same share a mask, which would otherwise tell them apart."""
        model, live = self.model, ~self.model.terminal
        legal = np.ones((model.observations.max() + 1, model.n_actions), bool)
        if model.legal.all():
            return legal
        legal[model.observations[live]] = model.legal[live]
        differs = live & (legal[model.observations] != model.legal).any(axis=1)
        if differs.any():
            raise ValueError(
                f"state {self.states[differs.argmax()]!r} has the observation of another state, "
                "but not its legal actions"
            )
        return legal

    def _make_rules(self) -> Rules:
        return rules_of(self.model)

    def _state_vector(self, state: Any) -> Sequence[float]:
        """A whole number is a state's index; anything else is its label."""
        if isinstance(state, np.ndarray):
            state = state.tolist()
        if isinstance(state, Integral):
            index = checks.integer("state", state, 0, len(self.states) - 1)
        else:
            index = self.states.index(tuple(state) if isinstance(state, list) else state)
        return self.model.observations[index], index


def _labels(name: str, given: Any, count: int) -> list[Any]:
    if isinstance(given, set | frozenset) or not np.iterable(given):
        raise TypeError(f"{name} must be a list, not a {type(given).__name__}, which has no order")
    labels = list(islice(given, count + 1))
    if len(labels) != count:
        raise ValueError(f"{name} must have {count} entries, to fit the arrays")
    return labels

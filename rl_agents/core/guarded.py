"""Stands between callers and a rule's kernels, which check nothing themselves."""

import warnings
from operator import index
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete

from rl_agents.core import checks, envs, observations
from rl_agents.core.compiling.structs import Flags, Integers
from rl_agents.core.learner import DivergenceError, Learner
from rl_agents.core.running import training
from rl_agents.core.running.place import Place


class live_array(property):  # noqa: N801
    """A property for what an agent learns. Assigning to it writes into the agent's own array."""

    def __set__(self, agent: Learner, values: Any) -> None:
        array, name = self.__get__(agent), getattr(self.fget, "__name__", "")
        if not (array.flags.writeable and np.may_share_memory(array, self.__get__(agent))):
            raise AttributeError(f"this agent works out its {name}, so they cannot be assigned")
        array[...] = checks.array(name, values, array.shape)
        agent._note_scale(array)


class Guarded(Learner):
    """The checks behind `Agent`'s methods. A rule with conditions of its own extends them."""

    # Such a rule keeps a continuous action's numbers itself, and the loop sees one action.
    takes_box_actions: ClassVar[bool] = False

    observation_space: observations.Space
    action_space: Discrete
    _first_action: int
    _n_actions: int
    _place: Place

    def _check_goal(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        env = self._place.env
        envs.check_spaces(env, self.observation_space, self.action_space)
        self._check_gamma()
        if self.needs_episodes and envs.never_ends(env):
            raise ValueError(
                f"{type(self).__name__} learns when an episode ends, and {env.unwrapped} is a "
                "continuing task: give it a max_episode_steps, or use a method that bootstraps"
            )
        return training.check_goal(env, steps, episodes)

    def _warn(self, is_inexact: bool, stacklevel: int = 3) -> None:
        if is_inexact:
            warnings.warn(self._inexactness(), stacklevel=stacklevel)

    def _check_recorded(self, batch: observations.Numbers, actions: Integers) -> None:
        """Refuse an episode that the rule cannot learn from."""

    def _check_gamma(self) -> None:
        """Users assign it directly."""
        if not 0 <= self.gamma <= 1:
            checks.number("gamma", self.gamma, 0, 1)

    def _check_weights(self) -> None:
        if self.call("_has_diverged"):
            raise DivergenceError(
                f"the weights diverged at step {self.num_timesteps:,}, changing by "
                f"{self._largest_change():.3g} at once. Try a smaller learning_rate; with tile "
                "coding, divide it by the number of tilings. Off policy with features, there may "
                "be no rate that is small enough (Section 11.3)"
            )

    def _count_actions(self, space: Any) -> tuple[int, int]:
        """The first action, and how many there are."""
        if isinstance(space, Discrete):
            return int(space.start), int(space.n)
        is_box, name = isinstance(space, Box), type(self).__name__
        if not (is_box and self.takes_box_actions):
            remedy = ": Reinforce and ActorCritic take a Box" if is_box else ""
            raise TypeError(f"{name} needs Discrete actions, not {space}{remedy}")
        return 0, 1

    def _env_action(self, action: int) -> Any:
        return action + self._first_action

    def _recorded_index(self, action: Any) -> int:
        if not isinstance(self.action_space, Discrete):
            raise TypeError(
                "recorded continuous actions were clipped, and the rule needs them as they were "
                "drawn: learn on the env, or by act and update"
            )
        return self._action_index(action)

    def _masks_for(self, batch: observations.Numbers, action_masks: Any) -> Flags:
        """A checked copy of the masks given with a batch; empty if there are none."""
        if action_masks is None:
            return np.empty((0, self._n_actions), bool)
        masks = np.atleast_2d(checks.as_array("action_masks", action_masks))
        return observations.as_masks(masks, (len(batch), self._n_actions))

    def _action_index(self, action: Any) -> int:
        try:
            if 0 <= (position := index(action) - self._first_action) < self._n_actions:
                return position
        except TypeError:
            pass
        raise ValueError(f"action {action!r} is outside the action space {self.action_space}")

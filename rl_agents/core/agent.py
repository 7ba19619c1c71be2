"""The public face of every agent."""

import secrets
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import checks, envs, observations
from rl_agents.core.compiling.structs import Floats, Integers, compiled, fallback, is_library
from rl_agents.core.guarded import Guarded
from rl_agents.core.learner import NONE
from rl_agents.core.own import own_predict
from rl_agents.core.parts.encoders import Encoder, Featureless, count_rows
from rl_agents.core.parts.features import Features
from rl_agents.core.replay import Episode, replay
from rl_agents.core.running import training
from rl_agents.core.running.callbacks import Callbacks
from rl_agents.core.running.place import Place
from rl_agents.core.running.seeds import Runs, train_seeds
from rl_agents.core.storage import loading, saving
from rl_agents.core.storage.arguments import make_twin, name_arguments
from rl_agents.core.storage.atomic import PathLike
from rl_agents.features.reading import read_features

FOREIGN_GAMMA = 0.99
MAX_SEEDS = 10_000_000
_MAX_REMEMBERED_MASKS = 10_000_000  # states times actions, for a rule that has no table of ours


class Agent(Guarded):
    """Learns on any Gymnasium env with Discrete actions. By itself, it acts at random.

    For a rule of your own, override `act` and `update`, and perhaps add `greedy_action`.

    Args:
        env: A Gymnasium env, or its id.
        gamma: The discount. By default the env's own, or 0.99 if it has none.
        features: To learn a linear function in place of a table: such as `TileCoding`, a matrix, a
            function of the observation, or "env" for the env's own.
        seed: Fixes the whole run, the env's first reset included.
        history: For subclasses: how many of the latest states the rule needs at once.

    Attributes:
        num_timesteps: All steps so far.
        num_episodes: All finished episodes so far.
        ran_compiled: Whether the last `learn` ran the env's compiled step in a compiled loop.
    """

    # Attributes that may be changed between steps, and are saved as they then stand.
    settings: ClassVar[list[str]] = ["gamma"]
    # A subclass's arguments and attributes to leave out of saved files.
    not_saved: ClassVar[Sequence[str]] = ()
    # False if `weights` is brought up to date only when it is read.
    weights_are_live: ClassVar[bool] = True

    seed: int | None
    ran_compiled: bool
    _arguments: dict[str, Any]  # the caller's, and what a constructor has read from the env
    _passed: set[str]  # the names of the caller's

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        """Keep the constructor's arguments, from which `load` and `learn_seeds` make new agents."""
        self = super().__new__(cls)
        self._arguments = name_arguments(cls, arguments, keywords)
        self._passed = set(self._arguments)
        return self

    def __init__(
        self,
        env: envs.Env | str,
        *,
        gamma: float | None = None,
        features: Any = None,
        seed: int | None = None,
        history: int = 2,
    ) -> None:
        env = envs.as_env(env)
        actions: Any = env.action_space
        self._first_action, self._n_actions = self._count_actions(actions)
        if not isinstance(actions, Discrete) and self._has_own_steps():
            name = type(self).__name__
            raise TypeError(f"{name} has its own act or update, so it needs Discrete actions")
        self.observation_space, self.action_space = env.observation_space, actions
        self.gamma = envs.discount(env, gamma, FOREIGN_GAMMA)
        self.seed = None if seed is None else checks.count("seed", seed)
        self._place = Place(env)
        own_seed = secrets.randbits(62) if self.seed is None else self.seed
        features = read_features(features, env)
        if self._arguments.get("features") is not None:
            self._arguments["features"] = features  # which, unlike the other forms, can be saved
        history = checks.count("history", history, 2)
        super().__init__(env.observation_space, self._n_actions, features, history, own_seed)
        if self._has_own_steps():
            self.action_space = own_predict.SeededActions(actions, self.rng)

    def learn(
        self,
        total_timesteps: int | None = None,
        callback: Callbacks = None,
        *,
        total_episodes: int | None = None,
        progress_bar: bool = False,
        continue_episode: bool = False,
        log_episodes: bool = True,
        reset_num_timesteps: bool = False,
    ) -> Self:
        """Learn for so many more steps or episodes, whichever come first.

        Args:
            callback: A function of the agent, called after every step; an `Every`; or a list of
                them. Returning False stops learning.
            continue_episode: Go on with the open episode even though we cannot tell that the env
                is where we left it. Otherwise that episode ends as truncated.
            log_episodes: Whether to add to `episode_returns` and `episode_lengths`.
            reset_num_timesteps: Stable-Baselines3's keyword. Counts and schedules always run on.
        """
        if reset_num_timesteps and self.num_timesteps:
            raise ValueError(
                "reset_num_timesteps must be False, as counts and schedules always run on: "
                "to explore afresh, assign a new epsilon"
            )
        steps, episodes = self._check_goal(total_timesteps, total_episodes)
        self._check_weights()
        self._log.enabled = bool(log_episodes)
        try:
            if steps and episodes:
                training.train(self, steps, episodes, callback, progress_bar, continue_episode)
        finally:
            self._log.enabled = True
        self._warn(self._is_inexact())
        return self

    def learn_from(self, episodes: Episode | Iterable[Episode]) -> Self:
        """Learn from recorded episodes, as if it had just played them by its behaviour policy.

        All are checked before any is learned from. An open episode ends as truncated.
        """
        self._check_gamma()
        self._check_weights()
        replay(self, episodes)
        self._warn(self._is_inexact())
        return self

    def learn_seeds(
        self,
        seeds: Iterable[int],
        total_timesteps: int | None = None,
        *,
        total_episodes: int | None = None,
        progress_bar: bool = False,
        log_episodes: bool = True,
    ) -> Runs:
        """Train a new agent like this one for each seed, on this one's env.

        Each run equals that seed's `learn` alone, without the cost of a new agent and env. This
        agent learns nothing.
        """
        steps, episodes = self._check_goal(total_timesteps, total_episodes)
        listed = [checks.count("a seed", seed) for seed in checks.listed("seeds", seeds, MAX_SEEDS)]
        checks.count("the number of seeds", len(listed), 1, MAX_SEEDS)
        self._place.note_use(self.env)
        return train_seeds(
            partial(make_twin, self),
            np.array(listed, np.int64),
            steps,
            episodes,
            bool(log_episodes),
            progress_bar,
        )

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """The action for one observation or each of a batch, and `state`, as in Stable-Baselines3.

        `deterministic` gives the greedy action, the lowest of equals. Without `action_masks`, a
        table uses the mask that it last saw in each state.
        """
        self._check_weights()
        batch, is_batch = self._given.batch(observation)
        masks = self._masks_for(batch, action_masks)
        actions = np.empty(len(batch), np.int64)
        if method := self._own_predictor(deterministic):
            own_predict.predict(self, method, batch, masks, actions)
        else:
            self.call("_predict", batch, masks, bool(deterministic), actions)
        return (actions if is_batch else actions[0]) + self._first_action, state

    def act(self, observation: Any, action_mask: Any = None) -> Any:
        """The action to take while learning, for a loop of your own."""
        self._given.read(observation, action_mask)
        action = self.call("_act_on_given")
        if action == NONE:
            raise observations.outside(self.observation_space, observation)
        return self._env_action(action)

    def update(
        self,
        observation: Any,
        action: Any,
        reward: Any,
        next_observation: Any,
        terminated: bool,
        truncated: bool = False,
        *,
        action_mask: Any = None,
        next_action_mask: Any = None,
        next_action: int | None = None,
    ) -> None:
        """Learn from one transition, and count it as a step.

        Sarsa chooses its next action here, and the next `act` returns it. To replay recorded
        data, pass the recorded one as `next_action`.
        """
        self._check_gamma()
        self._given.read(observation, action_mask)
        self._incoming.read(next_observation, None if terminated else next_action_mask)
        following = NONE if next_action is None else self._recorded_index(next_action)
        transition = self._action_index(action), checks.reward(reward)
        if terminated or truncated:
            self._log.make_room()
        if not self.call(
            "_update_from_given", *transition, bool(terminated), bool(truncated), following
        ):
            is_first = not self._given.holds(self._given.numbers)
            raise observations.outside(
                self.observation_space, observation if is_first else next_observation
            )
        self._place.forget()
        self._check_weights()

    @compiled
    def legal_actions(self, observation: Any) -> Integers:
        """For your own rule: the actions that the observation's latest mask allows."""
        return np.nonzero(self.encoder.masks[self._state_of(observation)])[0] + self._first_action

    @compiled
    def random_action(self, observation: Any) -> int:
        """For your own rule: any legal action, drawn from `rng`."""
        state = self._state_of(observation)
        return self.encoder.random_action(state, self.rng) + self._first_action

    def save(self, path: PathLike) -> None:
        """Write all that learning on needs to an .npz file."""
        self._check_gamma()
        self._check_weights()
        saving.save(self, path)

    @classmethod
    def load(cls, path: PathLike, env: envs.Env | str | None = None, **changes: Any) -> Self:
        """Read a saved agent. `changes` replace its constructor's arguments."""
        return loading.load(cls, path, env, changes)

    def set_env(self, env: envs.Env | str) -> None:
        """Learn on another env with the same spaces from now on."""
        env = envs.as_env(env)
        envs.check_spaces(env, self.observation_space, self.action_space)
        self._place.move_to(env)

    def get_env(self) -> envs.Env:
        """`env`, by Stable-Baselines3's name."""
        return self.env

    @property
    def env(self) -> envs.Env:
        return self._place.env

    @env.setter
    def env(self, env: envs.Env | str) -> None:
        self.set_env(env)

    @property
    def reset_options(self) -> dict[str, Any] | None:
        """What `learn` passes to `env.reset` as `options`, and a loop of your own should too."""
        return None

    @fallback
    def features(self) -> Features | None:
        return self.encoder.source

    @fallback
    def weights(self) -> Floats:
        """What the agent learns. This is the live array, and can be read after divergence."""
        return np.empty(0)

    @property
    def episode_returns(self) -> Floats:
        """The undiscounted return of each finished episode."""
        return self._log.episodes()[0]

    @property
    def episode_lengths(self) -> Integers:
        return self._log.episodes()[1]

    def _after_load(self, arguments: dict[str, Any]) -> None:
        """Undo whatever of a file, which had these arguments, is untrue of the new env."""

    def _has_own_steps(self) -> bool:
        return self._overrides("act") or self._overrides("update")

    def _overrides(self, name: str) -> bool:
        return getattr(getattr(self, name), "__func__", None) is not getattr(Agent, name)

    def _own_predictor(self, deterministic: bool) -> str | None:
        """The user's method that `predict` follows, if we have nothing better."""
        if deterministic and hasattr(self, "greedy_action"):
            return "greedy_action"
        has_better = deterministic and self._overrides("_best")
        return "act" if self._overrides("act") and not has_better else None

    def _make_encoder(
        self, space: observations.Space, features: Features | None, n_actions: int
    ) -> Encoder:
        """A rule that reads the observations itself needs no table, but to remember masks."""
        is_bare = next(base for base in type(self).__mro__ if is_library(base)) is Agent
        if is_bare and features is None and self._has_own_steps():
            is_finite = observations.is_finite(space)
            if not is_finite or count_rows(space) * n_actions > _MAX_REMEMBERED_MASKS:
                return Featureless(self._n_slots, n_actions)
        return super()._make_encoder(space, features, n_actions)

    @compiled
    def _state_of(self, observation: Any) -> int:
        given = self._given
        given.has_mask = False
        if not (observations.put(given, observation) and given.holds(given.numbers)):
            raise ValueError("that is not an observation of the agent's observation space")
        return self._given_state()

    def _abandon_episode(self) -> None:
        """End the open episode, if there is one, as truncated."""
        if self._in_episode:
            self._log.make_room()
            self.call("_close_episode", False)

"""The base of every environment: Gymnasium's API around a problem's rules."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from operator import index
from typing import TYPE_CHECKING, Any, ClassVar, Self

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rl_envs.core import checks, keys, trail
from rl_envs.core.rules import Rules, start_anywhere

if TYPE_CHECKING:
    from rl_envs.core.compiled import CompiledStep
    from rl_envs.overlay import Overlay
    from rl_envs.render.viewer import Viewer

RESETS, STEPS = range(2)


class BookEnv(gym.Env[Any, Any]):
    """A problem of the book. A subclass checks its arguments and hands over its rules.

    Attributes:
        gamma: The book's discount, or None on an average-reward task.
        continuing: True if episodes never terminate.
        action_names: A readable name per action.
        info_fields: The entries of the state vector that `info` shows, as name: (index, type).
        starts_anywhere: Whether `reset` takes the option "anywhere", for exploring starts.
    """

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 4}
    scene: ClassVar[str] = "readings:ReadingsScene"  # "module:Class" under rl_envs.render
    info_fields: Mapping[str, tuple[int, type]] = {}
    starts_anywhere = False
    _overlay: Overlay | None = None
    _visits: NDArray[np.int64] | None = None

    def __init__(
        self,
        rules: Rules,
        state: NDArray[Any],
        observation_space: Box | Discrete,
        action_names: Sequence[str],
        *,
        gamma: float | None,
        continuing: bool = False,
        legal: NDArray[np.bool_] | None = None,
        render_mode: str | None = None,
    ) -> None:
        """`state` is the vector that the rules work on; `legal` has a mask per observation."""
        modes = self.metadata["render_modes"]
        if render_mode is not None and render_mode not in modes:
            raise ValueError(f"render_mode must be None or one of {modes}, not {render_mode!r}")
        self.render_mode = render_mode
        self.gamma = None if gamma is None else checks.number("gamma", gamma, 0, 1)
        self.continuing = continuing
        self.action_names = tuple(action_names)
        self.observation_space = observation_space
        self.action_space = Discrete(len(action_names))
        self.rules = rules
        self._spaces = (self.observation_space, self.action_space)
        self._masks = None if legal is None or legal.all() else legal.astype(np.int8)
        self._state_array = state
        self._clock_array = np.zeros(2, np.int64)
        self._ring = trail.new_ring(len(state), wanted=render_mode is not None)
        self._n_open_actions = 0  # none before the first reset
        self._bind()

    def _bind(self) -> None:
        """Make the attributes that cannot be pickled: views of our arrays, and caches."""
        self._python_rules = _with_memoryviews(self.rules)
        self._state: Any = self._state_array.data
        self._clock: Any = self._clock_array.data
        shape = self._spaces[0].shape
        self._box_observation = self._state_array[: shape[0]] if shape else None
        self._shown = [(name, *field) for name, field in self.info_fields.items()]
        needs_cast = not shape and self._state_array.dtype != np.int64
        self._is_bare = not needs_cast and self._masks is None and not self._shown
        self._is_compilable = not any(map(callable, self.rules))  # type: ignore[call-overload]
        self._compiled: dict[bool, CompiledStep] = {}
        self._viewer: Viewer | None = None

    def __getstate__(self) -> dict[str, Any]:
        bound = ("_python_rules", "_state", "_clock", "_box_observation", "_compiled", "_viewer")
        return {name: value for name, value in vars(self).items() if name not in bound}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._bind()

    def __copy__(self) -> Self:
        """Independent too: a shallow copy would share the state vector and the generator."""
        return deepcopy(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode: with `options={"state": s}` in `s`, `{"anywhere": True}` at random."""
        starts, start = (None, None) if options is None else self._starts_of(options)
        if seed is not None:
            super().reset(seed=checks.integer("seed", seed, 0))
        if seed is not None or not self._n_open_actions:
            self._begin_run()
        self._python_rules.reset(self._state, self.np_random)
        if starts is not None:
            start_anywhere(starts, self._state_array, self.np_random)
        if start is not None:
            self._state_array[: len(start)] = start
        # After a seed, nothing depends on what came before, not even the count.
        self._clock[RESETS] = self._clock[RESETS] + 1 if seed is None else 1
        self._clock[STEPS] = 0
        self._n_open_actions = len(self.action_names)
        if self.render_mode is not None:
            self._show(0, 0.0)
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            choice = index(action)
        except TypeError:
            raise self._refusal(action) from None
        if not 0 <= choice < self._n_open_actions:
            raise self._refusal(action)
        reward, terminated = self._python_rules.step(self._state, choice, self._np_random)
        self._clock[STEPS] += 1
        if self.render_mode is not None:
            self._show(choice, reward)
        if self._is_bare:  # most problems, for which a call of `_observe` would be a tenth more
            box = self._box_observation
            return self._state[0] if box is None else box.copy(), reward, terminated, False, {}
        observation, info = self._observe()
        return observation, reward, terminated, False, info

    @property
    def has_masks(self) -> bool:
        """Whether any action is ever illegal."""
        return self._masks is not None

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now."""
        if self._masks is None:
            return np.ones(len(self.action_names), bool)
        return self._masks[int(self._state[0])].astype(bool)

    def count_visits(self) -> NDArray[np.int64]:
        """A live count, from now on, of how often each observation is returned. For an overlay."""
        if self.render_mode is None or not isinstance(space := self._spaces[0], Discrete):
            raise ValueError("counting visits needs Discrete observations and a render_mode")
        self._visits, self._compiled = np.zeros(space.n, np.int64), {}
        return self._visits[:]  # a view, so that nobody can resize what the kernels write to

    def action_keys(self) -> list[list[str]]:
        """For each action, the keys that take it, by pygame's names. "up+left" is both held."""
        return keys.action_keys(self.action_names)

    def get_keys_to_action(self) -> dict[tuple[int, ...], int]:
        """The same keys, for `gymnasium.utils.play.play`."""
        return keys.keys_to_action(self.action_names)

    def render(self) -> Any:
        if self.render_mode is None:
            gym.logger.warn("Nothing to render: pass render_mode= when making the environment.")
            return None
        if not self._n_open_actions:
            raise gym.error.ResetNeeded("Call reset() before render().")
        self._make_ring()
        return self.viewer().render(self.episode_trail(), self._overlay)

    @property
    def overlay(self) -> Overlay | None:
        """What `render` shows besides the problem."""
        return self._overlay

    @overlay.setter
    def overlay(self, overlay: Overlay | None) -> None:
        if overlay is not None:
            self.viewer().check(overlay)
        self._overlay = overlay

    def viewer(self) -> "Viewer":
        if self._viewer is None:
            from rl_envs.render.viewer import Viewer

            self._viewer = Viewer(self)
        return self._viewer

    def episode_trail(self) -> trail.Trail:
        """The episode so far. Without a render mode, only its current state is known."""
        if self.render_mode is None or not len(self._ring):
            return trail.Trail(self._state_array[None].astype(float), np.zeros(0, int), 0, 0, 0)
        return trail.read(self._ring, self._clock[STEPS], self._state_array)

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def bookmark(self) -> list[float]:
        """Numbers that change with every step and reset, so an agent can tell that we moved."""
        return self._clock_array.tolist() + self._state_array.tolist()

    def compiled_step(self, anywhere: bool = False) -> "CompiledStep | None":
        """`reset` and `step` as C functions, or None where using them would skip something."""
        if not self._n_open_actions or self.render_mode == "human" or not self._is_only_rules():
            return None
        if anywhere not in self._compiled:
            import numba

            from rl_envs.core.compiled import CompiledStep

            if numba.config.DISABLE_JIT:
                return None
            size = None if self._box_observation is None else len(self._box_observation)
            ring = self._ring if len(self._ring) else None
            info = {name: self._state_array[i : i + 1] for name, i, _ in self._shown}
            parts = self._state_array, size, self._masks, self._clock_array, ring, self._visits
            starts = self._all_starts if anywhere else None
            self._compiled[anywhere] = CompiledStep(info, self.rules, *parts, starts)
        offer = self._compiled[anywhere]
        return offer if offer.draws_from(self.np_random) else None

    def compiled_seed(self) -> int | None:
        """A C function after which the compiled `reset` does what `reset(seed=...)` does."""
        is_ours = getattr(self.compiled_step, "__func__", None) is _COMPILED_STEP
        if not (is_ours and self._is_only_rules() and self._begins_by_rules()):
            return None
        from rl_envs.core.compiled import seed_address

        return seed_address()

    def _starts_of(self, options: Any) -> tuple[NDArray[Any] | None, Sequence[float] | None]:
        """What `reset`'s options ask for: starts to choose among, and one start."""
        options = checks.mapping("options", options)
        is_anywhere = checks.flag("anywhere", options.get("anywhere", False))
        start = self._state_vector(options["state"]) if "state" in options else None
        return self._all_starts if is_anywhere else None, start

    @property
    def _all_starts(self) -> NDArray[Any]:
        """The leading entries of the state vector, for each state that a step can leave."""
        raise ValueError(f'{self} cannot start "anywhere": pass options={{"state": ...}}')

    def _is_only_rules(self) -> bool:
        """Whether the compiled rules would do all that `reset` and `step` do."""
        return (
            self._is_compilable
            and self.observation_space is self._spaces[0]
            and self.action_space is self._spaces[1]
            and (self._spaces[1].start, self._spaces[1].n) == (0, len(self.action_names))
            and getattr(self.step, "__func__", None) is _STEP
            and getattr(self.reset, "__func__", None) is _RESET
        )

    def _begins_by_rules(self) -> bool:
        return getattr(self._begin_run, "__func__", None) is _BEGIN_RUN

    def _begin_run(self) -> None:
        """Start afresh what lasts across episodes: the entries that `rules.reset` leaves alone.

        This runs before `rules.reset` on the first or a seeded reset.
        """
        self._state_array.fill(0)
        if hasattr(self.rules, "begin"):
            self._python_rules.begin(self._state, self.np_random)

    def _state_vector(self, state: Any) -> Sequence[float]:
        """Check a state that the user chose, and return the leading entries of its vector."""
        space = self._spaces[0]
        if isinstance(space, Discrete):
            return [checks.integer("state", state, 0, int(space.n) - 1)]
        return point_in(space, state)

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        state = self._state
        info: dict[str, Any] = {}
        if self._shown:
            for name, i, kind in self._shown:
                info[name] = kind(state[i])
        if self._box_observation is not None:
            return self._box_observation.copy(), info
        observation = int(state[0])
        if self._masks is not None:
            info["action_mask"] = self._masks[observation].copy()
        return observation, info

    def _refusal(self, action: Any) -> Exception:
        if not self._n_open_actions:
            return gym.error.ResetNeeded("Call reset() before step().")
        return ValueError(f"action {action!r} is outside the action space {self.action_space}")

    def _show(self, action: int, reward: float) -> None:
        self._make_ring()
        trail.record(self._ring, self._clock[STEPS], action, reward, self._state)
        if self._visits is not None:
            self._visits[int(self._state[0])] += 1
        if self.render_mode == "human":
            self.render()

    def _make_ring(self) -> None:
        """Start a trail here if `render_mode` was set after the constructor."""
        if not len(self._ring):
            self._ring = trail.new_ring(len(self._state), wanted=True)
            for steps in range(trail.TRAIL_LENGTH):
                trail.record(self._ring, steps, 0, 0.0, self._state)
            self._compiled = {}


_STEP, _RESET = BookEnv.step, BookEnv.reset
_BEGIN_RUN, _COMPILED_STEP = BookEnv._begin_run, BookEnv.compiled_step


def point_in(space: Box, state: Any) -> tuple[float, ...]:
    """Check that a state that the user chose lies in `space`."""
    vector = checks.each(checks.number, "state", state, space.shape[0])
    if not space.contains(np.array(vector)):
        raise ValueError(f"state {vector} is outside {space}")
    return vector


def _with_memoryviews(rules: Any) -> Any:
    return rules._make(part.data if isinstance(part, np.ndarray) else part for part in rules)

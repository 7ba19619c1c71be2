"""Q-planning, by sample or expected updates, in three orders (Sections 8.1, 8.5 and 8.6)."""

from typing import Any, Self

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.policies import UCB
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.planning.background import BackgroundPlanner
from rl_agents.planning.known_model import GivenModel, ModelArrays

_ORDERS = ("random", "cycle", "trajectory")
_RANDOM, _CYCLE, _TRAJECTORY = range(3)
_BURST = 100_000


class QPlanning(GivenModel, BackgroundPlanner):
    """Learns action values from a given model alone: by `plan`, or between the steps of `learn`.

    Args:
        learning_rate: By default 1 for expected updates, and 0.1 for sample updates.
        expected_updates: Use the mean over a pair's outcomes. False samples one, as in the box.
        order: Which pair comes next: a `"random"` one, all in a `"cycle"`, or the next on a
            `"trajectory"` that is simulated with the behaviour policy from a first state.
        planning_steps: Updates per real step of `learn`.
        model: Anything that `solve` takes. By default the env's own.

    The other arguments are `ActionValueAgent`'s. Schedules count real steps.
    """

    saved = ["_next_pair", "_simulated_state"]
    _expected_updates: bool
    _order: int
    _next_pair: int
    _simulated_state: int

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        expected_updates: bool = True,
        order: str = "random",
        planning_steps: int = 1,
        model: Any = None,
        **options: Any,
    ) -> None:
        self._expected_updates = checks.flag("expected_updates", expected_updates)
        if learning_rate is None and expected_updates:
            learning_rate = 1.0
        super().__init__(env, learning_rate, epsilon, planning_steps=planning_steps, **options)
        self._order, self._simulated_state = checks.choice("order", order, _ORDERS), NONE
        if self._order == _TRAJECTORY and isinstance(self.policy, UCB):
            raise ValueError('UCB counts real steps, so it cannot guide order="trajectory"')
        self._take_model(model)

    def plan(self, n_updates: int) -> Self:
        """Make so many more updates, without a step in the env."""
        self._check_gamma()
        for left in range(checks.count("n_updates", n_updates), 0, -_BURST):
            self.call("_plan", min(left, _BURST))
            self._check_weights()
        return self

    def index_limits(self) -> dict[str, int]:
        n_states, n_actions = self.q.weights.shape
        ours = {"_next_pair": n_states * n_actions + 1, "_simulated_state": n_states}
        return super().index_limits() | ours

    def _hold(self, arrays: ModelArrays) -> None:
        if self._order == _TRAJECTORY and arrays.initial is None:
            raise ValueError('order="trajectory" needs first states, and the model states none')
        super()._hold(arrays)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self._plan(self._planning_steps)

    @compiled
    def _plan(self, n_updates: int) -> None:
        model = self.model
        for _ in range(n_updates):
            state, action = self._select()
            next_state = NONE
            if self._order == _TRAJECTORY or not self._expected_updates:
                next_state = model.sample(state, action, self.planning_rng)
                next_state = NONE if model.terminal[next_state] else next_state
            if self._expected_updates:
                target = model.expected_target(state, action, self.q, self.gamma)
            elif next_state == NONE:
                target = model.rewards[state, action]
            else:
                target = model.rewards[state, action] + self.gamma * self.q.max(next_state)
            self._move_towards(target, state, action)
            self._simulated_state = next_state

    @compiled
    def _select(self) -> tuple[int, int]:
        pairs, rng = self.model.pairs, self.planning_rng
        if self._order == _TRAJECTORY:
            state = self._simulated_state
            state = self.model.first_state(rng) if state == NONE else state
            return state, self.policy.choose(self.q, state, rng)
        if self._order == _RANDOM:
            pair = rng.below(len(pairs))
        else:
            pair = self._next_pair if 0 <= self._next_pair < len(pairs) else 0
            self._next_pair = pair + 1
        return int(pairs[pair, 0]), int(pairs[pair, 1])

"""The bases of agents that improve a table of action values by planning (Section 8.8)."""

from typing import Any

from rl_agents.core import checks, envs, observations
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.randomness import Rng
from rl_agents.planning.learned_model import END, LearnedModel

MAX_PLANNING_STEPS = 10_000_000


def tabular_env(agent: object, env: envs.Env | str, features: object = None) -> envs.Env:
    env, name = envs.as_env(env), type(agent).__name__
    if not observations.is_finite(env.observation_space):
        raise ValueError(f"{name} plans over finite states, not over {env.observation_space}")
    if features is not None:
        raise ValueError(f"{name} plans in a table, and takes no features=")
    return env


class BackgroundPlanner(ActionValueAgent):
    """Makes up to `planning_steps` updates from a model after each real step.

    Attributes:
        num_updates: All updates so far, from real steps and from planning.
    """

    saved = ["num_updates", "planning_rng"]
    settings = ["planning_steps"]
    num_updates: int
    planning_rng: Rng  # so that how much is planned never shifts the draws for acting
    _planning_steps: int

    def __init__(
        self, env: envs.Env | str, *arguments: Any, planning_steps: int, **options: Any
    ) -> None:
        super().__init__(tabular_env(self, env, options.get("features")), *arguments, **options)
        self.planning_steps = planning_steps
        self.planning_rng = Rng()
        self.planning_rng.seed(self.rng.state)

    @property
    def planning_steps(self) -> int:
        return self._planning_steps

    @planning_steps.setter
    def planning_steps(self, n: int) -> None:
        self._planning_steps = checks.count("planning_steps", n, 0, MAX_PLANNING_STEPS)

    @compiled
    def _start_run(self) -> None:
        self.q.randomize()
        self.planning_rng.seed(self.rng.state)

    @compiled
    def _move_towards(self, target: float, state: int, action: int) -> None:
        self.q.add(state, action, self.alpha.at(state, action) * (target - self.q[state, action]))
        self.num_updates += 1


class ModelLearner(BackgroundPlanner):
    """Plans with a model that it learns from its real steps."""

    saved = ["model"]
    model: LearnedModel

    def _learn_model(self, model: str, forgetting: float | None) -> None:
        checks.choice("model", model, ("counts", "last"))
        if model == "last" and forgetting is not None:
            raise ValueError('model="last" keeps no counts, so it takes no forgetting=')
        forgetting = float(model == "last") if forgetting is None else forgetting
        forgetting = checks.number("forgetting", forgetting, 0, 1)
        self.model = LearnedModel(len(self.q.weights), self._n_actions, forgetting)

    def _inexactness(self) -> str:
        return f"the model is full at {self.model.size:,} outcomes, and has left out any others"

    @compiled
    def _is_inexact(self) -> bool:
        return self.model.n_lost > 0

    @compiled
    def _record(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> bool:
        return self.model.record(state, action, reward, END if terminated else next_state)

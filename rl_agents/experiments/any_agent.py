"""Records anything with `learn`, by watching its env."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gymnasium as gym

from rl_agents.core import checks, envs
from rl_agents.core.agent import Agent
from rl_agents.core.learner import DivergenceError
from rl_agents.experiments.plan import Plan
from rl_agents.experiments.recorder import Recorder


class _RunIsOver(BaseException):
    """Ends a `learn` that would go on. Like Ctrl-C, it passes an `except Exception`."""


class Watched(gym.Wrapper[Any, Any, Any, Any]):
    """A look at the agent waits for its next step, by when it has learned from the last one."""

    def __init__(self, env: envs.Env, plan: Plan, recorder: Recorder, seed: int) -> None:
        super().__init__(env)
        self._plan, self._recorder, self._first_seed = plan, recorder, seed
        self._is_seeded, self._is_due, self.is_stopped = False, recorder.begin(), False
        self._look: Callable[[], bool] | None = None

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        if not self._is_seeded:
            seed, self._is_seeded = self._first_seed if seed is None else seed, True
        if self._recorder.steps > self._recorder.episode_start:  # the agent cuts the episode off
            self._recorder.end_episode()
            self._is_due = self._recorder.is_due()
        return self.env.reset(seed=seed, **{} if options is None else {"options": options})

    def step(self, action: Any) -> Any:
        plan, recorder = self._plan, self._recorder
        if self._look is None:  # the agent's constructor is trying the env out
            return self.env.step(action)
        self._catch_up()
        if self.is_stopped or recorder.steps == plan.steps or recorder.episodes == plan.episodes:
            raise _RunIsOver
        if recorder.steps - recorder.episode_start == plan.longest_episode:
            raise _RunIsOver
        _, reward, terminated, truncated, info = outcome = self.env.step(action)
        is_over = bool(terminated or truncated)
        for i, field in enumerate(recorder.fields):
            if is_over or not field.at_end:
                recorder.note_info(i, field.read(info), is_over)
        self._is_due = recorder.note(checks.reward(reward), is_over)
        return outcome

    def train(self, agent: Any, look: Callable[[], bool]) -> bool:
        """Run the agent's `learn`, and return whether it diverged."""
        self._look = look
        try:
            self._catch_up()
            with suppress(_RunIsOver):
                if isinstance(agent, Agent):
                    length = {"total_episodes": self._plan.episodes, "log_episodes": False}
                    agent.learn(self._plan.steps, **length)  # type: ignore[arg-type]
                else:
                    agent.learn(self._plan.steps)
            self._catch_up()
        except DivergenceError:
            return True
        if not (self._recorder.steps or self.is_stopped):
            raise ValueError(
                f"{type(agent).__name__}.learn never stepped the env that it was given"
            )
        return False

    def _catch_up(self) -> None:
        if self._is_due and self._look:
            self._is_due = False
            self.is_stopped = self._look()

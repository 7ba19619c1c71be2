"""The window of `rl-book train --watch`: an agent learns, and then shows what it has learned."""

import math
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import gymnasium as gym

from rl_agents import Agent, play_episode
from rl_book import problems, showing
from rl_book.problems import Problem
from rl_book.windows import titles
from rl_book.windows.curves import curve_for
from rl_book.windows.insight import first_on, layers_of
from rl_book.windows.playback import Playback
from rl_envs import Dashboard, Key, Panel

_SAMPLES = 100  # of a curve that is read between calls of `learn`
_FINAL_PAUSE = 1.5  # seconds


class Lesson(Playback):
    """Calls `learn` in pieces, which add up to the one call that `train` makes unwatched."""

    speeds = (1, 3, 10, 30, 100, 300, 1000, 10_000, 100_000, 1_000_000, math.inf)
    speed: float = 30

    def __init__(
        self, problem: Problem, agent: Agent, steps: int | None, episodes: int | None
    ) -> None:
        self.agent, self.titles = agent, titles(problem)
        self._last_step, self._last_episode = steps or math.inf, episodes or math.inf
        self._hurry: tuple[int, float] | None = None  # to this episode, then back to this speed
        self._has_episodes = problems.has_episodes(agent.env)
        self._rate = 0.0  # steps a second, in the last piece
        agent.env.reset(seed=agent.seed)  # for the first picture; `learn` does the same again
        super().__init__(agent.env, {}, ())

    def run(self, window: Dashboard) -> None:
        self.layers = layers_of(self.agent)
        self.on = first_on(self.agent) & set(self.layers)
        self.curve = curve_for(self.agent)
        super().run(window)

    def advance(self, steps: float, seconds: float) -> None:
        agent, until = self.agent, time.monotonic() + seconds
        last_step = min(agent.num_timesteps + steps, self._last_step)
        last_episode = min(self._hurry[0] if self._hurry else math.inf, self._last_episode)
        while agent.num_timesteps + 1 <= last_step and agent.num_episodes < last_episode:
            start, done = time.monotonic(), agent.num_timesteps
            span = done if self._last_step == math.inf else self._last_step
            piece = min(last_step - done, self._rate * (until - start), span / _SAMPLES)
            episodes = None if last_episode == math.inf else int(last_episode - agent.num_episodes)
            agent.learn(max(1, int(piece)), total_episodes=episodes, continue_episode=True)
            self._rate = (agent.num_timesteps - done) / max(time.monotonic() - start, 1e-4)
            self.curve.note()
            if time.monotonic() >= until:
                break
        if agent.num_episodes >= last_episode:
            self._stop_hurrying()
        self.is_finished = (
            agent.num_timesteps >= self._last_step or agent.num_episodes >= self._last_episode
        )

    def press(self, key: str) -> None:
        if key in ("space", "right", "up", "down", "return", "f"):
            self._stop_hurrying()
        if key == "return" and self._has_episodes:
            self._hurry = self.agent.num_episodes + 1, self.speed
        if key == "f" or (key == "return" and self._hurry):
            self.speed, self.is_paused = math.inf, False
        super().press(key)

    def step_keys(self) -> list[Key]:
        episode = [Key(["return"], "to the episode's end")] * self._has_episodes
        return [Key(["f"], "full speed", self.speed == math.inf), *super().step_keys(), *episode]

    def counts(self) -> dict[str, str]:
        def share(done: int, goal: float) -> str:
            return f"{done:,}" if goal == math.inf else f"{done:,} of {goal:,}"

        counts = {"steps": share(self.agent.num_timesteps, self._last_step)}
        if self._has_episodes:
            counts["episodes"] = share(self.agent.num_episodes, self._last_episode)
        return counts

    def panel(self) -> Panel:
        name = type(self.agent).__name__
        message = f"{name} has finished" if self.is_finished else f"{name} is learning"
        if not self.agent.num_timesteps and not self.is_paused:
            message = "Getting ready..."  # the first step may have to be compiled
        facts = self.counts() | {"speed": self.pace()}
        return Panel(*self.titles, message, facts, self.curve.read(), self.switches(), self.keys())

    def _stop_hurrying(self) -> None:
        if self._hurry:
            self.speed, self.is_paused, self._hurry = self._hurry[1], True, None


class Recital(Playback):
    """Episode after episode of the learned policy, beside what the lesson left."""

    def __init__(self, lesson: Lesson, env: gym.Env[Any, Any], seed: int | None) -> None:
        super().__init__(env, lesson.layers, lesson.on)
        self.speed = min(self.speeds, key=lambda speed: abs(speed - env.metadata["render_fps"]))
        self._lesson, self._curve = lesson, lesson.curve.read()
        self._frames = self._episodes(seed)
        self.is_bare = lesson.is_bare
        next(self._frames)

    def advance(self, steps: float, seconds: float) -> None:
        for _ in range(int(steps)):
            next(self._frames)

    def panel(self) -> Panel:
        lesson = self._lesson
        policy = "policy" if hasattr(lesson.agent, "policy_probabilities") else "greedy policy"
        message = f"{type(lesson.agent).__name__} has finished. This is its {policy}."
        facts = lesson.counts() | {"speed": self.pace()}
        return Panel(*lesson.titles, message, facts, self._curve, self.switches(), self.keys())

    def _episodes(self, seed: int | None) -> Iterator[object]:
        agent = self._lesson.agent
        is_greedy = not hasattr(agent, "policy_probabilities")
        for number in count():
            frames = play_episode(
                agent, self.env, deterministic=is_greedy, seed=None if number else seed
            )
            for _, is_over in islice(frames, showing.most_steps(self.env) + 1):
                yield None
                if is_over:
                    break
            if not self.is_paused:
                yield from range(int(_FINAL_PAUSE * self.speed))

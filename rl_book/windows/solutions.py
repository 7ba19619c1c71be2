"""The windows of `rl-book solve`: the answer, or the sweeps that lead to it."""

from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import (
    policy_evaluation,
    policy_iteration,
    solve,
    solve_average_reward,
    value_iteration,
)
from rl_book import problems
from rl_book.problems import Problem
from rl_book.windows import titles
from rl_book.windows.playback import Playback, Still
from rl_book.wording import counted
from rl_envs import Curve, Key, Overlay, Panel

_METHODS: dict[str, tuple[Any, str]] = {
    "value-iteration": (value_iteration, "Value iteration"),
    "policy-iteration": (policy_iteration, "Policy iteration"),
    "policy-evaluation": (policy_evaluation, "Evaluating the random policy"),
}
_FIRST_ON = ("values", "policy")


def solution(env: gym.Env[Any, Any], gamma: float | None = None) -> Any:
    if problems.is_average_reward(env) and gamma is None:
        return solve_average_reward(env)
    return solve(env, gamma=gamma)


def overlay_of(best: Any) -> Overlay:
    has_choice = best.q_values.shape[1] > 1
    return Overlay(values=best.values, policy=best.optimal_actions if has_choice else None)


class Answer(Still):
    def __init__(
        self, problem: Problem, env: gym.Env[Any, Any], best: Any, facts: dict[str, str]
    ) -> None:
        arrays = overlay_of(best).arrays()
        if "policy" in arrays:
            arrays["q_values"] = best.q_values
        super().__init__(env, {name: array.copy for name, array in arrays.items()}, _FIRST_ON)
        what = "The optimal values, and every optimal action" if "policy" in arrays else ""
        self._panel = Panel(*titles(problem), what or "The true values", facts)

    def panel(self) -> Panel:
        return self._panel._replace(pad=self.switches(), keys=self.keys())


class Sweeps(Playback):
    """Entry k of a solver's history: after k sweeps, or policy iteration's k-th policy."""

    speeds = (1, 2, 4, 10, 30, 100)
    speed, is_paused = 2, True

    def __init__(
        self, problem: Problem, env: gym.Env[Any, Any], gamma: float | None, method: str
    ) -> None:
        method = problems.resolve(method, _METHODS, "method", f"choose from {', '.join(_METHODS)}")
        solver, self._name = _METHODS[method]
        by_policy = solver is policy_iteration
        start = {}
        inner: Any = env.unwrapped
        if by_policy and hasattr(inner, "max_move"):  # Figure 4.2 starts by moving no cars
            start["initial_policy"] = np.full(len(inner.states), inner.max_move)
        try:
            history = solver(env, gamma=gamma, tol=1e-6, history=True, **start).history
        except ValueError as error:
            cause = str(error).partition(": pass a larger tol")[0]
            raise ValueError(f"{method} cannot be shown on {problem}: {cause}") from error
        self._history, self._titles, self._entry = history, titles(problem), 0
        self.unit = "round" if by_policy else "sweep"
        policies = history.policies if by_policy else history.greedy_actions
        layers = {"values": lambda: history.values[self._entry]}
        if not problems.has_one_action(env):
            layers["q_values"] = lambda: history.q_values[self._entry]
            layers["policy"] = lambda: policies[self._entry]
        super().__init__(env, layers, _FIRST_ON)

    def advance(self, steps: float, seconds: float) -> None:
        last = len(self._history) - 1
        self._entry = min(max(self._entry + int(steps), 0), last)
        self.is_paused |= self._entry == last

    def press(self, key: str) -> None:
        jumps = {"left": -1, "home": -len(self._history), "end": len(self._history)}
        if key in jumps:
            self.is_paused = True
            self.advance(jumps[key], 0)
        else:
            super().press(key)

    def step_keys(self) -> list[Key]:
        return [
            Key(["left", "right"], f"one {self.unit} back, forward"),
            Key(["home", "end"], "the first, the last"),
        ]

    def panel(self) -> Panel:
        k, last, changes = self._entry, len(self._history) - 1, self._history.changes
        message = self._name
        if k == last:
            message += f": done after {counted(last, self.unit)}"
        facts = {
            self.unit: f"{k:,} of {last:,}",
            "largest change": f"{changes[k]:.3g}" if k else "-",
            "speed": self.pace(),
        }
        title = f"Largest change of a value, by {self.unit}"
        curve = Curve(title, self.unit, np.arange(1, k + 1), changes[1 : k + 1])
        return Panel(*self._titles, message, facts, curve, self.switches(), self.keys())

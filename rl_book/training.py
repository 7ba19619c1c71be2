"""`rl-book train`"""

import copy
import re
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.spaces import Box

import rl_agents
from rl_agents import Agent, Linear, TileCoding
from rl_book import problems, showing
from rl_book.judging import judge
from rl_book.problems import Problem
from rl_book.recipes import recipe_for
from rl_book.windows.learning import Lesson, Recital
from rl_envs import CATALOG, Dashboard

AGENTS = {
    name: value
    for name, value in vars(rl_agents).items()
    if isinstance(value, type) and issubclass(value, Agent) and not name.endswith("Agent")
}


class Request(NamedTuple):
    """What the user asked for. None leaves the choice to the problem's recipe."""

    env_id: str
    agent: str | None
    steps: int | None
    episodes: int | None
    options: dict[str, Any]
    decay: bool
    seed: int


def train_and_report(
    request: Request, *, window: Dashboard | None, gif: Path | None, save: Path | None
) -> None:
    """With a window, learning is shown in it, and then the greedy policy until it is closed."""
    problem = problems.find(request.env_id)
    showing.check_targets(gif, save)
    env = problem.make(render_mode="rgb_array") if window else problem.make()
    agent, steps, episodes = _prepare(problem, env, request)
    if window:
        lesson = Lesson(problem, agent, steps, episodes)
        lesson.run(window)
    else:
        agent.learn(steps, total_episodes=episodes, progress_bar=sys.stdout.isatty())
    _print_length(agent, is_cut_short=bool(window and not lesson.is_finished))
    if save:
        agent.save(save)
        print(f"Saved the agent to {save}")
    seed = None if problem.id in CATALOG else request.seed  # a seed would start the problem afresh
    with closing(_stage(problem, agent, None)) as stage:
        judge(agent, stage, seed)
    if gif:
        with closing(_stage(problem, agent, "rgb_array")) as stage:
            showing.record(agent, stage, gif, seed)
    if window and window.is_open:
        sys.stdout.flush()
        with closing(_stage(problem, agent, "rgb_array")) as stage:
            Recital(lesson, stage, seed).run(window)


def _prepare(
    problem: Problem, env: gym.Env[Any, Any], request: Request
) -> tuple[Agent, int | None, int | None]:
    """The agent, and the steps and episodes for which it is to learn."""
    recipe = recipe_for(problem.id, env)
    hint = f"choose from {', '.join(AGENTS)}"
    name = problems.resolve(request.agent or recipe.agent, AGENTS, "agent", hint)
    length = request if request.steps or request.episodes else recipe
    steps, episodes = length.steps, length.episodes
    options = recipe.options_for(name) | request.options
    if "gamma" in options:
        options.pop("average_reward_rate", None)
    epsilon = options.get("epsilon", 0.1)
    if request.decay and 0 <= epsilon <= 1:  # the agent refuses any other by its name
        options["epsilon"] = Linear(epsilon, 0, steps, None if steps else episodes)
    shown = ", ".join(f"{key}={value}" for key, value in options.items()) or "its own defaults"
    if not (steps or problems.has_episodes(env)):
        raise ValueError(f"{problem} is a continuing task, with no episodes: use --steps")
    if isinstance(env.observation_space, Box):
        if problems.has_one_action(env):
            raise problem.refusal("has one action, and so no policy to train")
        if not env.observation_space.is_bounded():
            raise problem.refusal("has unbounded observations: train it from Python, with features")
        options["features"] = TileCoding(env.observation_space)
        shown += ", 8 tilings"
    try:
        agent = AGENTS[name](env, seed=request.seed, **options)
    except TypeError as error:
        cause = re.sub(r".* unexpected keyword argument '(\w+)'.*", r"it has no \1", str(error))
        raise TypeError(f"{name} cannot learn {problem} with {shown}: {cause}") from error
    print(f"{name} on {problem}: {shown}, seed={request.seed}")
    if recipe.options_for(name):
        print(f"Defaults: {recipe.source}")
    return agent, steps, episodes


def _print_length(agent: Agent, is_cut_short: bool) -> None:
    done = f"{agent.num_timesteps:,} steps"
    if agent.num_episodes:
        done += f" ({agent.num_episodes:,} episodes)"
    way = "compiled" if agent.ran_compiled else "standard"
    print(f"Learned for {done} on the {way} path{', until the window was closed' * is_cut_short}")


def _stage(problem: Problem, agent: Agent, render_mode: str | None) -> gym.Env[Any, Any]:
    """Where to try the agent. Ours go on from its own env, to keep a bandit's arms or a maze."""
    if problem.id not in CATALOG:
        return problem.make(render_mode=render_mode)
    env: Any = copy.deepcopy(agent.env)
    env.unwrapped.render_mode = render_mode
    return env

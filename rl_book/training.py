"""`rl-book train`"""

import math
import sys
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gymnasium.spaces import Box

import rl_agents
from rl_agents import Agent, Linear, TileCoding, evaluate_policy, policy_value, solve
from rl_book import problems, showing
from rl_book.recipes import DEFAULT, RECIPES

AGENTS = {
    name: value
    for name, value in vars(rl_agents).items()
    if isinstance(value, type) and issubclass(value, Agent) and not name.endswith("Agent")
}
_N_EPISODES = 100
_MOST_STEPS = 2000


class Request(NamedTuple):
    """What the user asked for. None leaves the choice to the problem's recipe."""

    env_id: str
    agent: str | None
    steps: int | None
    episodes: int | None
    options: dict[str, Any]
    decay: bool
    seed: int


def train_and_report(request: Request, *, watch: bool, gif: Path | None, save: Path | None) -> None:
    env_id = problems.resolve_id(request.env_id)
    for path in filter(None, (gif, save)):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder: name a file to write")
    if watch:
        showing.check_display(env_id)
    agent = _train(env_id, request)
    if save:
        agent.save(save)
        print(f"Saved the agent to {save}")
    _judge(agent, env_id, request.seed)
    if gif:
        showing.record(agent, env_id, gif, request.seed)
    if watch:
        showing.watch(agent, env_id, request.seed)


def _train(env_id: str, request: Request) -> Agent:
    recipe = RECIPES.get(env_id, DEFAULT)
    hint = f"choose from {', '.join(AGENTS)}"
    name = problems.resolve(request.agent or recipe.agent, AGENTS, "agent", hint)
    length = request if request.steps or request.episodes else recipe
    steps, episodes = length.steps, length.episodes
    options = {**recipe.options, **request.options}
    if request.decay:
        options["epsilon"] = Linear(options["epsilon"], 0, steps, None if steps else episodes)
    shown = ", ".join(f"{key}={value}" for key, value in options.items())
    env = problems.make(env_id)
    if isinstance(env.observation_space, Box):
        options["features"] = TileCoding(env.observation_space)
        shown += ", 8 tilings"
    agent = AGENTS[name](env, seed=request.seed, **options)
    print(f"{name} on {env_id}: {shown}, seed={request.seed}")
    print(f"Defaults: {recipe.source}")
    agent.learn(steps, total_episodes=episodes, progress_bar=sys.stdout.isatty())
    done = f"{agent.num_timesteps:,} steps ({agent.num_episodes:,} episodes)"
    way = "compiled" if agent.ran_compiled else "standard"
    print(f"Learned for {done} on the {way} path")
    return agent


def _judge(agent: Agent, env_id: str, seed: int) -> None:
    """Exactly if the problem has a model, else by playing."""
    with closing(problems.make(env_id)) as env:
        inner: Any = env.unwrapped
        if not hasattr(inner, "initial_state_distrib"):
            with warnings.catch_warnings(record=True) as cut_off:
                warnings.simplefilter("always")
                mean, std = evaluate_policy(
                    agent, env, _N_EPISODES, max_episode_steps=_MOST_STEPS, seed=seed
                )
            print(f"Greedy policy's return in {_N_EPISODES} episodes: {mean:.5g} +- {std:.3g}")
            for warning in cut_off:
                print(str(warning.message).partition(";")[0])
            return
        best = solve(env, gamma=agent.gamma)
        starts = inner.initial_state_distrib > 0
        values = policy_value(env, agent, gamma=agent.gamma)
        value = float(values[starts] @ inner.initial_state_distrib[starts])
    assert best.start_value is not None
    print(f"Greedy policy's exact value: {value:.6g} (optimal: {best.start_value:.6g})")
    if value == -math.inf:
        print("It may never reach the goal. Try --decay, more steps or a smaller learning rate.")
    elif agent.gamma == 1 and _every_step_costs_one(inner):
        print(f"Path length: {-value:.6g} steps (optimal: {-best.start_value:.6g})")


def _every_step_costs_one(env: Any) -> bool:
    model = getattr(env, "model", None)
    return model is not None and bool((abs(model.rewards[~model.terminal] + 1) < 1e-12).all())

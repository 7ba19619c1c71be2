"""Any input to an agent gives a result or a clear error.

Agents run in Python here, where an index past the end is an error, and not a clear one.
"""

import inspect
from functools import cache

import pytest
from agents.heap import Heap
from agents.released import GAMBLER, ROWS
from robustness.odd import HUGE, ODD, result_or_clear_error, some_inputs

import rl_agents as rl
from rl_agents.core.storage.arguments import settings_of

pytestmark = pytest.mark.usefixtures("in_python")

CLASSES = [
    cls
    for cls in map(vars(rl).get, rl.__all__)
    if isinstance(cls, type) and issubclass(cls, rl.Agent)
]
SUBJECTS = [
    *("Agent", "OwnRule", "Sarsa-n-step", "QLearning-tuple", "Sarsa-hashed-tiles", "MCTS"),
    *("TDLambda", "ActorCritic-gaussian", "GradientBandit", "OptionLearning", "AfterstatePlayer"),
]
_NEEDS = {
    rl.OptionLearning: {"options": [1, rl.Option(None, 0.5)]},
    **{cls: {"n_simulations": 2, "max_depth": 2} for cls in (rl.Rollout, rl.MCTS, rl.MCTSPlayer)},
}
shared = cache(lambda make: make())


def keywords(cls):
    """Those of the class and of its bases, to which it may pass them on."""
    bases = cls.__mro__[: cls.__mro__.index(rl.Agent) + 1]
    parameters = (p for base in bases for p in inspect.signature(base.__init__).parameters.values())
    return sorted({p.name for p in parameters if not str(p).startswith("*")} - {"self"})


def fresh(subject):
    row = ROWS[subject]
    return row.agent(shared(row.make_env), seed=0, **row.options)


def calls(agent):
    """Each public function, with arguments that it accepts."""
    seen, info = agent.env.reset(seed=0)
    mask, is_ours = {"action_mask": info.get("action_mask")}, type(agent).act is rl.Agent.act
    action = agent.act(seen, **mask if is_ours else {})
    step = {"observation": seen, "action": action, "reward": 0.0, "next_observation": seen}
    goal = {"total_timesteps": 3, "total_episodes": 1, "log_episodes": True}
    playing = {"env": agent.env, "max_episode_steps": 2, "seed": 0, "deterministic": True}
    found = {
        agent.learn: goal | {"callback": None, "continue_episode": False},
        agent.learn_seeds: goal | {"seeds": [0]},
        agent.learn_from: {"episodes": []},
        agent.predict: {"observation": seen, "action_masks": None, "deterministic": True},
        agent.set_env: {"env": agent.env},
        rl.evaluate_policy: playing
        | {"model": agent, "n_eval_episodes": 1, "reward_threshold": None},
        rl.record_episodes: playing | {"policy": agent, "n_episodes": 1},
    }
    if is_ours:
        masks = mask | {"next_action_mask": None, "next_action": None}
        found[agent.act] = mask | {"observation": seen}
        found[agent.update] = step | masks | {"terminated": False, "truncated": False}
    for name in ("action_values", "state_values", "policy_probabilities", "mean_and_std"):
        if hasattr(agent, name):
            found[getattr(agent, name)] = {"observation": seen}
    return found


@pytest.mark.parametrize("cls", CLASSES)
def test_constructors(cls):
    sound = {"env": shared(Heap if hasattr(cls, "play") else GAMBLER), "seed": 0}
    for name, value in some_inputs(keywords(cls), 60, ODD + HUGE):
        with result_or_clear_error(name, value):
            cls(**sound | _NEEDS.get(cls, {}) | {name: value}).learn(4).predict(4)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_methods(subject):
    agent = fresh(subject)
    for function, sound in calls(agent).items():
        for name, value in some_inputs(list(sound), 20):
            with result_or_clear_error(name, value):
                function(**sound | {name: value})
            with result_or_clear_error(name, value):
                agent.learn(2)


@pytest.mark.parametrize(
    "subject", ["Sarsa", "DynaQ", "MonteCarloControl", "Reinforce", "GTDLambda"]
)
def test_settings(subject):
    for name, value in some_inputs(["weights", *settings_of(fresh(subject))], 40, ODD + HUGE):
        agent = fresh(subject)
        with result_or_clear_error(name, value):
            setattr(agent, name, value)
            agent.learn(3)


def test_endless_seeds_are_refused():
    with pytest.raises(ValueError, match="limit of 10,000,000"):
        fresh("Sarsa").learn_seeds(range(10**13), 1)

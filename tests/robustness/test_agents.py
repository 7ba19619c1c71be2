"""Any input to an agent gives a result or a clear error.

Agents run in Python here, where an index past the end is an error, and not a clear one.
"""

import inspect
from functools import cache

import pytest
from agents.conftest import in_python  # noqa: F401
from agents.heap import Heap
from agents.released import GAMBLER, ROWS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from robustness.agent_inputs import ODD, result_or_clear_error

import rl_agents as rl
from rl_agents.core.storage.arguments import settings_of

pytestmark = pytest.mark.usefixtures("in_python")

CLASSES = [
    cls
    for cls in map(vars(rl).get, rl.__all__)
    if isinstance(cls, type) and issubclass(cls, rl.Agent)
]
_NEEDS = {
    rl.OptionLearning: {"options": [1, rl.Option(None, 0.5)]},
    **{cls: {"n_simulations": 2, "max_depth": 2} for cls in (rl.Rollout, rl.MCTS, rl.MCTSPlayer)},
}
shared = cache(lambda make: make())


def seeded(n_examples):
    checks = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
    return settings(
        derandomize=True, deadline=None, max_examples=n_examples, suppress_health_check=checks
    )


def keywords(cls):
    """Those of the class and of its bases, to which it may pass them on."""
    bases = cls.__mro__[: cls.__mro__.index(rl.Agent) + 1]
    signatures = (inspect.signature(base.__init__).parameters.values() for base in bases)
    names = {
        p.name for each in signatures for p in each if p.kind < p.VAR_POSITIONAL or p.kind == 3
    }
    return sorted(names - {"self"})


def construct(cls, name, value):
    env = shared(Heap if hasattr(cls, "play") else GAMBLER)
    with result_or_clear_error():
        agent = cls(**{"env": env, "seed": 0} | _NEEDS.get(cls, {}) | {name: value})
        if name not in ("n_simulations", "max_depth") or value is not None:
            agent.learn(4).predict(4)


@pytest.mark.parametrize("cls", CLASSES)
@seeded(6)
@given(data=st.data())
def test_constructors(cls, data):
    construct(cls, data.draw(st.sampled_from(keywords(cls))), data.draw(st.sampled_from(ODD)))


SUBJECTS = [
    *("Agent", "OwnRule", "Sarsa-n-step", "QLearning-tuple", "Sarsa-hashed-tiles", "MCTS"),
    *("TDLambda", "ActorCritic-gaussian", "GradientBandit", "OptionLearning", "AfterstatePlayer"),
]


def calls(agent):
    """Each public function, with arguments that it accepts."""
    seen, info = agent.env.reset(seed=0)
    mask = {"action_mask": info.get("action_mask")}
    action = agent.act(seen, **mask if type(agent).act is rl.Agent.act else {})
    step = {"observation": seen, "action": action, "reward": 0.0, "next_observation": seen}
    goal = {"total_timesteps": 3, "total_episodes": 1, "log_episodes": True}
    playing = {"env": agent.env, "max_episode_steps": 2, "seed": 0, "deterministic": True}
    found = {
        agent.learn: goal | {"callback": None, "continue_episode": False},
        agent.learn_seeds: goal | {"seeds": [0]},
        agent.learn_from: {"episodes": []},
        agent.predict: {"observation": seen, "state": None, "action_masks": None}
        | {"deterministic": True},
        agent.set_env: {"env": agent.env},
        rl.evaluate_policy: playing | {"model": agent, "n_eval_episodes": 1}
        | {"reward_threshold": None, "render": False},
        rl.record_episodes: playing | {"policy": agent, "n_episodes": 1},
    }  # fmt: skip
    if type(agent).act is rl.Agent.act:
        masks = mask | {"next_action_mask": None, "next_action": None}
        found[agent.act] = mask | {"observation": seen}
        found[agent.update] = step | masks | {"terminated": False, "truncated": False}
    for name in ("action_values", "state_values", "policy_probabilities", "mean_and_std"):
        if hasattr(agent, name):
            found[getattr(agent, name)] = {"observation": seen}
    return [(function, given, name) for function, given in found.items() for name in given]


def fresh(subject):
    row = ROWS[subject]
    return row.agent(shared(row.make_env), seed=0, **row.options)


def call(agent, function, arguments, name, value):
    if name in ("n_eval_episodes", "n_episodes") and isinstance(value, int) and value == 10**12:
        return  # long, but asked for
    with result_or_clear_error():
        try:
            function(**arguments | {name: value})
        except AssertionError as error:
            if "is not above" not in str(error):
                raise
    with result_or_clear_error():
        agent.learn(2)


@pytest.mark.parametrize("subject", SUBJECTS)
@seeded(30)
@given(data=st.data())
def test_methods(subject, data):
    agent = fresh(subject)
    call(agent, *data.draw(st.sampled_from(calls(agent))), data.draw(st.sampled_from(ODD)))


def assign(agent, name, value):
    with result_or_clear_error():
        setattr(agent, name, value)
        agent.learn(3)


@pytest.mark.parametrize(
    "subject", ["Sarsa", "DynaQ", "MonteCarloControl", "Reinforce", "GTDLambda"]
)
@seeded(15)
@given(data=st.data())
def test_settings(subject, data):
    agent = fresh(subject)
    names = ["weights", *settings_of(agent)]
    assign(agent, data.draw(st.sampled_from(names)), data.draw(st.sampled_from(ODD)))

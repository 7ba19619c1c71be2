"""What the tests of the trace and gradient-TD rules share."""

from functools import cache

import numpy as np
from agents.cases import Script
from gymnasium.spaces import Discrete

from rl_agents import Episode

# Two states that lead to each other, and the end. Each state has its own action.
LOOP = Episode([0, 1, 0, 2], [0, 1, 0], [1, 2, 4])
TWO_STEPS = Episode([0, 1, 0], [0, 1], [1, 2], terminated=False)
ONE_STEP = Episode([0, 1], [0], [1], terminated=False)
OFF_POLICY = {"target_policy": [[0.25, 0.75]] * 3, "behaviour_policy": [[0.5, 0.5]] * 3}


@cache
def in_python(agent):
    """The same rule with nothing to compile, which the contract suite shows to give equal bits."""

    class Plain(agent):
        def _end_episode(self, last_state, terminated):
            super()._end_episode(last_state, terminated)

    return Plain


def on_script(agent, n_states=3, **options):
    env = Script(observation_space=Discrete(n_states), action_space=Discrete(2))
    return in_python(agent)(env, **options)


def by_hand(agent, **options):
    """Alpha and gamma are 1/2, and the pairs of `LOOP` start at 1 and 2."""
    first = [[1, 0], [0, 2], [0, 0]] if hasattr(agent, "q_values") else [1, 2, 0]
    options = {"learning_rate": 0.5, "gamma": 0.5, "initial_values": first} | options
    return on_script(agent, **options)


def random_episodes(seed, n_states=6):
    """Some end, and some are truncated."""
    rng = np.random.default_rng(seed)
    return [
        Episode(
            rng.integers(n_states, size=n + 1), rng.integers(2, size=n), rng.normal(size=n), end
        )
        for n, end in ((17, True), (12, False), (1, True), (25, True))
    ]


def steps(episode):
    """(s, a, r, s', whether it ends) for each step."""
    ends = [False] * (len(episode) - 1) + [episode.terminated]
    states = episode.observations
    return list(zip(states, episode.actions, episode.rewards, states[1:], ends, strict=False))

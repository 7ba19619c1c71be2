"""Option models and planning with options (section 17.2)."""

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import END, ToyText, moves, random_env

from rl_agents import Option, option_model, policy_value, solve, value_iteration


def test_a_model_by_hand():
    env = moves([(1, 1)], [(2, 2)], [(END, 4)])
    model = option_model(env, Option(0, [1, 0.5, 0], [True, True, False]), gamma=0.5)
    assert model.rewards.tolist() == [1 + 0.5 * 0.5 * 2, 2, 0]
    assert model.transitions.toarray().tolist() == [[0, 0.25, 0.125], [0, 0, 0.5], [0, 0, 0]]
    assert model.available.tolist() == [True, True, False]


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize("seed", range(8))
def test_a_model_is_the_sum_over_all_durations(seed, gamma):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 8, 2, 2, rng.normal(size=(8, 2)), ending=0.05)
    chances, going_on = rng.dirichlet([1, 1], 8), rng.choice([0, 0.4, 1], 8)
    starts, live = rng.random(8) < 0.7, ~env.model.terminal
    transitions, rewards = env.model.to_dense()
    step = gamma * np.einsum("sa,ast->st", chances, transitions) * live
    running, earned, ended = np.diag(1.0 * (starts & live)), 0, 0
    for _ in range(800):
        earned = earned + running @ (chances * rewards).sum(axis=1)
        ended, running = ended + running @ step * (1 - going_on), running @ step * going_on
    for view in env, ToyText.of(env):
        model = option_model(view, Option(chances, going_on, starts), gamma)
        assert model.rewards == pytest.approx(earned, abs=1e-12)
        assert model.transitions.toarray() == pytest.approx(ended, abs=1e-12)

    mixed = [0, 1, Option(chances, going_on, starts)]
    assert solve(env, gamma, options=mixed).values == pytest.approx(solve(env, gamma).values)
    alone = value_iteration(env, gamma, options=[Option(chances, going_on)])
    assert alone.values == pytest.approx(policy_value(env, chances, gamma))


def test_options_speed_up_planning_in_the_four_rooms():
    env = gym.make("FourRooms-v0")
    cells = env.unwrapped.states
    in_room = [cell not in env.unwrapped.hallways for cell in cells]
    to_hallways = [
        Option(solve(gym.make("FourRooms-v0", goal=hallway)).policy, in_room)
        for hallway in env.unwrapped.hallways
    ]
    best = solve(env)
    plain = value_iteration(env, history=True)
    both = value_iteration(env, options=[*range(4), *to_hallways], history=True)
    assert both.values == pytest.approx(best.values, abs=1e-12)
    assert both.q_values[:, :4] == pytest.approx(best.q_values, abs=1e-12)
    start = cells.index((0, 0))
    assert both.history.values[2, start] > plain.history.values[10, start] == 0
    assert 0 < solve(env, options=to_hallways).start_value <= best.start_value + 1e-12


def test_options_that_never_end():
    env = moves([(0, -1), (1, 0)], [(1, 0), (END, -2)])
    assert option_model(env, Option(0, 1), 1).rewards.tolist() == [-np.inf, 0]
    assert option_model(env, Option(0, 1), 0.5).rewards.tolist() == [-2, 0]
    best = solve(env, 1, options=[Option(0, 1), 1])
    assert (best.values.tolist(), best.policy.tolist()) == ([0, 0], [1, 0])


def test_a_rewarding_loop_of_options_is_named():
    with pytest.raises(ValueError, match="rewarding loop"):
        solve(moves([(1, 1)], [(2, 0)], [(0, 0)]), 1, options=[Option(0, 0.3)])


def test_the_policy_matters_only_where_the_option_runs():
    env = moves([(1, 1)], [(1, 1)])
    option = Option({0: 0}, lambda state: 0, lambda state: state == 0)
    assert option_model(env, option, 1).rewards.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ([], ValueError, "list of options"),
        ([4], ValueError, "between 0 and 3"),
        (["up"], TypeError, "an Option or an action"),
        ([Option(0, 2)], ValueError, "between 0 and 1"),
        ([Option(0, [1, 0])], ValueError, "continuation must be numbers of shape"),
        ([Option(0, 0, np.arange(16))], ValueError, "True or False"),
        ([Option(0, 0, np.arange(16) > 2)], ValueError, "may start in states 1, 2"),
    ],
)
def test_bad_input(options, error, message):
    with pytest.raises(error, match=message):
        solve("SmallGrid-v0", options=options)

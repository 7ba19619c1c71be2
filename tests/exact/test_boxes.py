"""The sweeps of chapter 4, one by one: against its figures, plain loops and a linear program."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import END, ToyText, linear_program, moves, random_env

from rl_agents import (
    policy_evaluation,
    policy_iteration,
    policy_q_values,
    policy_value,
    solve,
    value_iteration,
)

WAYS = [
    {"in_place": False},
    {"in_place": True},
    {"order": "random", "seed": 0},
    {"action_values": True},
    {"action_values": True, "in_place": True, "initial_values": 3},
]
FORMS = [
    value_iteration,
    policy_iteration,
    partial(policy_iteration, evaluation_sweeps=3),
    partial(policy_iteration, theta=1e-12),
]
every_way = pytest.mark.parametrize("way", WAYS, ids=str)


def test_figure_4_1():
    env = gym.make("SmallGrid-v0")
    history = policy_evaluation(env, history=True).history
    top_rows = {
        0: [0] * 8,
        1: [0] + [-1] * 7,
        2: [0, -1.75, -2, -2, -1.75, -2, -2, -2],
        3: [0, -2.4, -2.9, -3, -2.4, -2.9, -3, -2.9],
        10: [0, -6.1, -8.4, -9, -6.1, -7.7, -8.4, -8.4],
        -1: [0, -14, -20, -22, -14, -18, -20, -20],
    }
    for k, printed in top_rows.items():
        assert history.values[k, :8] == pytest.approx(printed, abs=0.05)
    optimal = solve(env).optimal_actions
    assert history.greedy_actions[0].all()
    assert (history.greedy_actions[2] > optimal).any()
    assert (history.greedy_actions[3:] == history.greedy_actions[3]).all()
    assert (history.greedy_actions[3] <= optimal).all()
    assert history.changes[:3].tolist() == [np.inf, 1, 1]


def test_figure_4_2():
    env = gym.make("CarRental-v0")
    best = policy_iteration(env, initial_policy=np.full(441, 5), history=True)
    assert len(best.history) == 5
    assert (best.history.policies[0] == 5).all()
    assert (best.history.policies[-1] == best.policy).all()
    for policy, values in zip(best.history.policies, best.history.values, strict=True):
        assert policy_value(env, policy) == pytest.approx(values, abs=1e-9)
    box = policy_iteration(env, initial_policy=np.full(441, 5), theta=1e-4, history=True)
    assert (
        np.unique(box.history.policies, axis=0) == np.unique(best.history.policies, axis=0)
    ).all()


@pytest.mark.parametrize("zero_stake", [False, True])
def test_figure_4_3(zero_stake):
    env = gym.make("Gambler-v0", zero_stake=zero_stake)
    best = value_iteration(env, in_place=True, min_sweeps=32, history=True)
    sweeps = best.history.values
    assert sweeps[1, [49, 50, 74, 75, 87, 88]] == pytest.approx([0, 0.4, 0.4, 0.64, 0.64, 0.784])
    assert [np.flatnonzero(values)[0] for values in sweeps[1:4]] == [50, 25, 13]
    assert (sweeps[2, 25], sweeps[3, 13]) == pytest.approx((0.16, 0.064))
    assert len(sweeps) > 32
    assert sweeps[-1] == pytest.approx(best.values, abs=1e-13)
    assert best.policy[[25, 37, 50, 51, 75]].tolist() == [25, 12, 50, 1, 25]


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("action_values", [False, True])
@pytest.mark.parametrize("order", [None, [5, 1, 0, 1, 4, 3, 2]])
def test_sweeps_are_those_of_a_plain_loop(greedy, action_values, order):
    rng = np.random.default_rng(1)
    env = random_env(rng, 6, 3, 3, rng.normal(size=(6, 3)))
    chances, first = rng.dirichlet([1] * 3, 6), rng.normal(size=6)
    form = value_iteration if greedy else partial(policy_evaluation, policy=chances)
    way = {"order": order, "action_values": action_values, "initial_values": first}
    history = form(env, gamma=0.9, history=True, **way).history

    (transitions, rewards), values = env.model.to_dense(), first * ~env.model.terminal
    q_values = np.zeros((6, 3))
    for k in range(1, 5):
        seen = values if order else values.copy()
        for s in order or range(6):
            q_values[s] = rewards[s] + 0.9 * transitions[:, s] @ seen
            values[s] = q_values[s].max() if greedy else chances[s] @ q_values[s]
        assert history.values[k] == pytest.approx(values)
        shown = q_values if action_values else rewards + 0.9 * (transitions @ values).T
        assert history.q_values[k] == pytest.approx(np.where(env.model.legal, shown, -np.inf))


@every_way
@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_sweeps_themselves_reach_the_truth(seed, gamma, way):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 12, 3, 1 + seed, rng.normal(size=(12, 3)), 0.15 * (gamma == 1))
    truth = linear_program(env, gamma)
    for form in FORMS:
        best = form(env, gamma, history=True, **way)
        assert best.history.values[-1] == pytest.approx(truth, abs=1e-9)
        assert abs(best.values - truth).max() <= (best.error_bound or 0) + 1e-10
        rough = form(env, gamma, 0.01, **way)
        assert abs(rough.values - truth).max() <= (rough.error_bound or 0) + 1e-10 <= 0.0101
    found = policy_evaluation(env, gamma=gamma, history=True, **way)
    assert found.history.values[-1] == pytest.approx(policy_value(env, gamma=gamma), abs=1e-9)
    assert found.q_values == pytest.approx(policy_q_values(env, gamma=gamma), abs=1e-9)


def test_one_evaluation_sweep_per_improvement_is_value_iteration():
    truncated = policy_iteration("TeleportGrid-v0", evaluation_sweeps=1, history=True).history
    plain = value_iteration("TeleportGrid-v0", history=True).history
    assert truncated.values[:100] == pytest.approx(plain.values[:100])


def test_a_loose_theta_still_gives_the_optimum():
    best = policy_iteration("TeleportGrid-v0", theta=5, history=True)
    assert abs(best.history.values[-1] - best.values).max() > 1
    assert best.values == pytest.approx(solve("TeleportGrid-v0").values, abs=1e-11)


@every_way
def test_a_policy_that_never_ends(way):
    env, up = gym.make("SmallGrid-v0"), np.zeros(16, int)
    found = policy_evaluation(env, up, **way)
    assert found.values.tolist() == policy_value(env, up).tolist()
    assert found.iterations < 10
    best = policy_iteration(env, initial_policy=up, history=True, **way)
    assert best.history.values[-1].tolist() == solve(env).values.tolist()


def test_a_costly_way_out_of_a_cheap_loop_is_found():
    env = moves([(0, -1), (END, -50)])
    best = policy_iteration(env, 1, initial_policy=[0], in_place=True, history=True)
    assert (best.history.policies[-1].tolist(), best.history.values[-1].tolist()) == ([1], [-50])


def test_an_exact_history_at_gamma_1_holds_real_actions():
    env = moves([(1, 5), (0, 0), (END, -1)], [(1, -1)] * 3)
    history = policy_iteration(env, 1, history=True).history
    assert (history.policies[-1, 0], history.values[-1].tolist()) == (1, [0, -np.inf])


@pytest.mark.parametrize("view", [lambda env: env, ToyText.of], ids=["model", "P"])
@pytest.mark.parametrize("gamma", [0.9, 1])
def test_the_best_epsilon_soft_policy(view, gamma):
    env = view(gym.make("BookCliffWalking-v0"))
    best = solve(env, gamma, epsilon=0.1)
    assert best.values == pytest.approx(policy_value(env, best.probabilities, gamma), abs=1e-9)
    assert best.q_values == pytest.approx(policy_q_values(env, best.probabilities, gamma), abs=1e-9)
    greedy = 0.9 * best.q_values.max(axis=1) + 0.1 * best.q_values.mean(axis=1)
    assert best.values == pytest.approx(greedy, abs=1e-9)
    assert best.policy[24] == 0  # up, away from the cliff's edge
    for way in {}, {"action_values": True}, {"evaluation_sweeps": 5}:
        history = policy_iteration(env, gamma, epsilon=0.1, history=True, **way).history
        assert history.values[-1] == pytest.approx(best.values, abs=1e-8)


def test_exploration_keeps_to_legal_actions():
    best = solve("MaximizationBias-v0", epsilon=0.1)
    assert best.start_value == pytest.approx(0.05 * -0.1)


def test_a_random_order_follows_its_seed():
    first, again, other = (
        value_iteration("Gambler-v0", order="random", seed=seed, history=True).history.values[1]
        for seed in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": range(3, 16)}, "never updates states 1, 2"),
        ({"order": range(17)}, "between 0 and 15"),
        ({"order": range(-1, 16)}, "between 0 and 15"),
        ({"order": "backwards"}, "'random' or a sequence"),
        ({"initial_values": [1, 2]}, "initial_values"),
        ({"initial_values": np.inf}, "initial_values"),
        ({"evaluation_sweeps": 0}, "evaluation_sweeps"),
        ({"theta": -1}, "theta"),
        ({"epsilon": 2}, "epsilon"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        policy_iteration("SmallGrid-v0", **options)

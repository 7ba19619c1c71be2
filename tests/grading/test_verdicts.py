import json
from itertools import product

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import check_answer, policy_value, solve, solve_average_reward
from rl_envs import CATALOG, FiniteEnv

CAPITALS = np.arange(101)
BOLD = np.minimum(CAPITALS, 100 - CAPITALS)
FIGURE_3_5 = [
    [22.0, 24.4, 22.0, 19.4, 17.5],
    [19.8, 22.0, 19.8, 17.8, 16.0],
    [17.8, 19.8, 17.8, 16.0, 14.4],
    [16.0, 17.8, 16.0, 14.4, 13.0],
    [14.4, 16.0, 14.4, 13.0, 11.7],
]
FIGURE_4_1 = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]


@pytest.fixture(scope="module")
def gambler():
    return gym.make("Gambler-v0")


@pytest.fixture(scope="module")
def windy():
    return gym.make("WindyGrid-v0")


def changed(table, index, entry):
    table = np.array(table)
    table[index] = entry
    return table


def test_two_different_optimal_gamblers_pass(gambler):
    smallest = solve(gambler).policy
    assert (smallest[51], BOLD[51]) == (1, 49)
    assert check_answer(gambler, smallest)
    assert check_answer(gambler, BOLD)


def test_a_stake_of_0_fails_whether_or_not_it_is_legal(gambler):
    idle = changed(BOLD, 50, 0)
    (mistake,) = check_answer(gambler, idle).mistakes
    assert (mistake.label, mistake.reason, mistake.expected) == (50, "illegal", ["50"])
    allowed = gym.make("Gambler-v0", zero_stake=True)
    (mistake,) = check_answer(allowed, idle).mistakes
    assert (mistake.label, mistake.reason, mistake.loss) == (50, "never ends", pytest.approx(0.4))
    assert len(check_answer(allowed, 0 * BOLD).mistakes) == 99
    assert check_answer(allowed, solve(allowed).optimal_actions)  # a set may hold it beside others


def test_a_tiny_true_lead_counts_unless_tol_accepts_it():
    env, nearly = gym.make("Gambler-v0", p_heads=0.55), changed(np.ones(101), 98, 2)
    report = check_answer(env, nearly)
    assert report.wrong_states == [98]
    assert "--tol" in str(report)
    assert check_answer(env, nearly, tol=1e-6)


def test_the_loss_is_exact_and_only_the_faulty_state_is_named():
    # Down from (0, 1) reaches (1, 1), which is two steps from the end: three in place of one.
    report = check_answer("SmallGrid-v0", changed(solve("SmallGrid-v0").policy, 1, 0))
    assert (report.wrong_states, report.loss) == ([(0, 1)], np.inf)
    assert json.loads(report.to_json())["loss"] == "Infinity"
    policy = changed(solve("SmallGrid-v0").policy, [1, 5], [2, 3])
    report = check_answer("SmallGrid-v0", policy)
    assert (report.wrong_states, report.loss) == ([(0, 1)], 2)
    assert "state (0, 1): down is not optimal; the best is left (loss 2)" in str(report)


@pytest.mark.parametrize("gamma", [0.5, 1, None])
def test_every_policy_of_small_problems_gets_the_verdict_of_brute_force(gamma):
    rng = np.random.default_rng(0)
    for _ in range(4):
        moves = np.eye(4)[rng.integers(4, size=(2, 4))]
        moves[:, 3] = [0, 0, 0, 1]
        rewards = rng.integers(-1, 1, (4, 2)) + 2.0 * moves[:, :, 3].T
        rewards[3] = 0
        if gamma is None:
            rewards[:3] += 1
        env = FiniteEnv.from_arrays(moves, rewards, gamma, terminal=np.arange(4) == 3)
        earned = {}
        for policy in product((0, 1), repeat=3):
            pairs, values = ([*policy, 0], range(4)), np.zeros(4)
            for _ in range(600):
                values = rewards.T[pairs] + (gamma or 1) * moves[pairs] @ values
            earned[policy] = values / 600 if gamma is None else values.clip(-100).round(9)
        best = np.max(list(earned.values()), axis=0)
        for policy, values in earned.items():
            assert check_answer(env, [*policy, 0]).passed == (values > best - 0.03).all()


@pytest.mark.parametrize("env_id", [name for name in CATALOG if not name.startswith("R")])
def test_the_truth_passes_and_one_wrong_value_is_named(env_id):
    env = gym.make(env_id).unwrapped
    if not hasattr(env, "model"):
        with pytest.raises(TypeError, match="finite model"):
            check_answer(env, [0])
        return
    best = solve_average_reward(env) if env.gamma is None else solve(env)
    assert check_answer(env, best.q_values)
    assert env.model.n_actions == 1 or check_answer(env, best.policy)
    state = env.model.initial.argmax()
    wrong = changed(best.values, state, best.values[state] + 0.7123)
    report = check_answer(env, wrong, "values")
    assert report.wrong_states == [env.states[state]] or env_id == "TwoStateRing-v0"
    assert not report


def test_the_books_printed_tables_pass_and_near_misses_fail(gambler):
    assert check_answer("TeleportGrid-v0", FIGURE_3_5)
    assert check_answer("TeleportGrid-v0", np.float32(FIGURE_3_5))
    assert check_answer("TeleportGrid-v0", changed(FIGURE_3_5, (0, 1), 24.5)).wrong_states == [
        (0, 1)
    ]
    assert not check_answer("TeleportGrid-v0", FIGURE_3_5, tol=1e-3)
    assert check_answer("SmallGrid-v0", FIGURE_4_1, policy="random")
    assert not check_answer("SmallGrid-v0", FIGURE_4_1)
    values = solve(gambler).values
    assert check_answer(gambler, values.round(2))
    assert check_answer(gambler, [float(f"{value:.3g}") for value in values])
    with pytest.raises(ValueError, match="more digits"):
        check_answer(gambler, values.round(1))
    assert not check_answer(gambler, solve(gym.make("Gambler-v0", p_heads=0.401)).values)


def test_terminal_states_and_illegal_actions_may_hold_anything(gambler):
    best = solve(gambler)
    assert check_answer(gambler, changed(best.values, [0, 100], [np.nan, 1]))
    assert check_answer(gambler, changed(best.policy, [0, 100], [-1, 999]))
    for filler in (0, np.nan, 7):
        assert check_answer(gambler, np.where(np.isinf(best.q_values), filler, best.q_values))
    (mistake,) = check_answer(gambler, changed(best.q_values, (50, 3), -np.inf)).mistakes
    assert (mistake.label, mistake.action) == (50, "3")


def test_toy_text_ends_are_terminal_too():
    values = solve("CliffWalking-v1", gamma=1).values
    assert values[47] == -1
    assert check_answer("CliffWalking-v1", changed(values, 47, 0).reshape(4, 12), gamma=1)
    lake = gym.make("FrozenLake-v1")
    policy = changed(solve(lake, gamma=0.9).policy, [5, 15], -1)
    assert check_answer(lake, policy, gamma=0.9).n_judged == 11
    assert check_answer(lake.unwrapped.P, policy, gamma=0.9)


def test_unreachable_states_may_be_left_alone_but_not_filled_in_wrongly():
    env = gym.make("BookCliffWalking-v0")
    best, cliff = solve(env), slice(37, 47)
    for left in (0, 5, np.nan):
        assert check_answer(env, changed(best.q_values, cliff, left)).n_judged == 37
    wrong = changed(best.values, 40, 3)
    assert check_answer(env, wrong).wrong_states == [(3, 4)]
    assert check_answer(env, wrong, states="reachable")


def test_a_lone_unreachable_state_may_hold_only_its_value_or_0():
    env = gym.make("GridWorld-v0", layout=["S . G # ."], gamma=0.9)
    values = solve(env).values
    assert check_answer(env, changed(values, 4, 0))
    assert check_answer(env, changed(values, 4, 3.3)).wrong_states == [(0, 4)]


def test_a_learners_policy_can_be_held_to_its_own_path(windy):
    policy = changed(solve(windy).policy, 0, 3)
    assert "--states visited" in str(check_answer(windy, policy))
    assert check_answer(windy, policy, states="visited").n_judged == 15
    assert not check_answer(windy, changed(policy, 30, 3), states="visited")


def test_differential_values_are_free_up_to_a_constant():
    best = solve_average_reward("AccessControl-v0")
    assert check_answer("AccessControl-v0", (best.values + 123.456).round(1))
    assert check_answer("AccessControl-v0", best.q_values - 9)
    assert not check_answer("AccessControl-v0", best.values * 1.01)
    report = check_answer("AccessControl-v0", (np.arange(44) >= 4) * 1)
    assert report.loss == pytest.approx(2.7476 - 2.1814, abs=1e-4)


def test_whole_numbers_in_the_action_range_mean_a_policy():
    report = check_answer("EscapeMaze-v0", np.ones(54))
    assert (report.kind, report.passed) == ("policy", False)
    assert "--as values" in str(report)
    assert check_answer("EscapeMaze-v0", np.ones(54), "values")
    assert not check_answer("OneStateLoop-v0", [0, 0])  # with one action there is no policy
    chain = FiniteEnv.from_arrays([np.eye(4)] * 2, [[1, 0], [1, 0], [1, 0], [7, 0]], 0)
    assert check_answer(chain, [1, 1, 1, 7]).kind == "values"


def test_probabilities_may_be_rounded_but_may_not_explore(windy):
    optimal = solve(windy).optimal_actions
    chances = optimal / optimal.sum(axis=1, keepdims=True)
    assert check_answer(windy, chances.round(2))
    soft = 0.9 * chances + 0.025
    report = check_answer(windy, soft)
    assert report.start_loss == pytest.approx(-15 - policy_value(windy, soft)[30])
    with pytest.raises(ValueError, match=r"state \(3, 0\): the probabilities sum to 0.5"):
        check_answer(windy, changed(chances, 30, [0, 0.5, 0, 0]))


def test_functions_and_agents_are_asked(gambler):
    class Bold:
        def predict(self, capitals, deterministic):
            return BOLD[capitals], None

    assert check_answer(gambler, Bold())
    assert check_answer(gambler, lambda capital: min(capital, 100 - capital))
    assert not check_answer(gambler, lambda capital: 1)
    with pytest.raises(ValueError, match="look alike"):
        check_answer("ShortCorridor-v0", lambda seen: [0.41, 0.59])

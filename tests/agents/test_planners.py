"""The planners that are given a model."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, snapshot

from rl_agents import (
    MCTS,
    RTDP,
    Agent,
    HeuristicSearch,
    QPlanning,
    Rollout,
    SampleAverage,
    evaluate_policy,
    policy_value,
    solve,
)
from rl_envs import FiniteEnv

every_planner = pytest.mark.parametrize("cls", [QPlanning, RTDP, HeuristicSearch, Rollout, MCTS])


def fork():
    """Two states that both actions leave for either, with chances of 1/4 and 3/4."""
    moves = np.array([[[0.25, 0.75]] * 2, [[0.75, 0.25]] * 2])
    return FiniteEnv.from_arrays(moves, np.array([[1.0, 0.0], [2.0, 3.0]]), gamma=0.5)


def random_task(task_seed=0):
    return gym.make("RandomMDP-v0", n_states=12, task_seed=task_seed)


def test_expected_updates_cycle_through_the_pairs():
    agent = QPlanning(fork(), order="cycle", initial_values=[[0, 4], [8, 0]]).plan(2)
    first = 1 + 0.5 * (0.25 * 4 + 0.75 * 8)
    assert agent.q_values.tolist() == [[first, 0.5 * (0.75 * first + 0.25 * 8)], [8, 0]]
    assert (agent.num_updates, agent.num_timesteps) == (2, 0)


def test_a_sample_update_draws_one_outcome_by_its_chance():
    agent = QPlanning(
        fork(), 0.5, expected_updates=False, order="cycle", initial_values=[[0, 4], [8, 0]]
    )
    values = agent.learn_seeds(range(2000), 1).weights[:, 0, 0]
    assert set(values) == {1.5, 2.5}
    assert (values == 2.5).mean() == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("order", ["random", "cycle", "trajectory"])
@pytest.mark.parametrize("expected", [True, False])
def test_q_planning_finds_the_optimal_values(order, expected):
    for seed in range(3):
        env, rate = random_task(seed), None if expected else SampleAverage(0.7)
        agent = QPlanning(env, rate, 0.5, order=order, expected_updates=expected, seed=seed)
        found = agent.plan(1_000_000).q_values[0]
        assert found == pytest.approx(solve(env).q_values[0], abs=1e-5 if expected else 0.3)


def test_planning_needs_no_steps():
    alone, acting = (QPlanning(random_task(), order="trajectory", seed=1) for _ in range(2))
    assert alone.plan(30).plan(20).q_values.tobytes() == acting.learn(50).q_values.tobytes()


def test_trajectory_sampling_leads_early_on():
    def start_value(order, seed):
        env = gym.make("RandomMDP-v0", branching=1, task_seed=seed)
        return policy_value(env, QPlanning(env, order=order, seed=seed).plan(1000))[0]

    lead = [start_value("trajectory", seed) - start_value("cycle", seed) for seed in range(20)]
    assert np.mean(lead) > 1


def test_rtdp_backs_up_the_state_that_it_leaves():
    agent = RTDP(fork(), initial_values=[4, 8])
    agent.update(0, 1, 0.0, 1, False)
    assert (agent.values.tolist(), agent.update_counts.tolist()) == ([4.5, 8], [1, 0])
    assert RTDP(fork()).values.tolist() == [6, 6]


@pytest.mark.parametrize("env_id", ["WindyGridKingsStochastic-v0", "DynaMaze-v0", "RandomMDP-v0"])
def test_rtdp_starts_optimistic_and_finds_the_best_policy(env_id):
    env = gym.make(env_id, **{"n_states": 30} if "MDP" in env_id else {})
    best, start = solve(env).values, env.reset(seed=0)[0]
    for seed in range(3):
        agent = RTDP(env, seed=seed)
        assert (agent.values >= best - 1e-6).all()
        assert agent.learn(200_000).values[start] == pytest.approx(best[start], abs=1e-3)
        assert policy_value(env, agent)[start] == pytest.approx(best[start], abs=1e-3)


@pytest.mark.parametrize("depth", [1, 2, 3, 40])
def test_search_to_a_depth_equals_so_many_sweeps(depth):
    env = gym.make("RandomMDP-v0", n_states=60, branching=2)
    moves, rewards = env.unwrapped.model.to_dense()
    values = leaves = np.append(np.random.default_rng(0).normal(size=60), 0)
    for _ in range(depth):
        q = rewards + (moves @ values).T
        values = q.max(axis=1)
    agent = HeuristicSearch(env, depth, initial_values=leaves)
    np.testing.assert_allclose(agent.action_values(np.arange(60)), q[:60], atol=1e-12)
    assert agent.predict(np.arange(60), deterministic=True)[0].tolist() == q[:60].argmax(1).tolist()


@pytest.mark.parametrize("policy", [None, [1] * 13])
def test_rollouts_estimate_the_rollout_policys_action_values(policy):
    env = random_task()
    moves, rewards = env.unwrapped.model.to_dense()
    exact = rewards + (moves @ policy_value(env, policy or np.full((13, 2), 0.5))).T
    for seed in range(3):
        agent = Rollout(env, 20_000, rollout_policy=policy, seed=seed)
        assert agent.action_values(0) == pytest.approx(exact[0], abs=0.1)


@pytest.mark.parametrize("cls", [Rollout, MCTS])
def test_a_simulation_that_is_cut_short_ends_at_a_leaf_value(cls):
    agent = cls(fork(), 50, max_depth=1, initial_values=10)
    assert agent.action_values([0, 1]).tolist() == [[6, 5], [7, 8]]


@pytest.mark.parametrize("options", [{}, {"c": 0, "epsilon": 0.2, "choose_by": "value"}])
def test_the_tree_finds_what_rollouts_miss(options):
    # A sure 0.6, or a second choice between 1 and -1.
    table = {
        0: {0: [(1.0, 0, 0.6, True)], 1: [(0.5, 1, 0.0, False), (0.5, 2, 0.0, False)]},
        1: {0: [(1.0, 0, 1.0, True)], 1: [(1.0, 0, -1.0, True)]},
        2: {0: [(1.0, 0, -1.0, True)], 1: [(1.0, 0, 1.0, True)]},
    }
    env = Script(action_space=gym.spaces.Discrete(2))
    for seed in range(5):
        assert Rollout(env, model=table, seed=seed).predict(0)[0] == 0
        assert MCTS(env, 3000, model=table, seed=seed, **options).predict(0)[0] == 1


@every_planner
@pytest.mark.parametrize("env_id", ["Gambler-v0", "FrozenLake-v1"])
def test_a_saved_planner_predicts_without_its_env(cls, env_id, tmp_path):
    agent = cls(env_id, seed=0).learn(300)
    agent.save(tmp_path / "agent")
    loaded, states = Agent.load(tmp_path / "agent"), np.arange(1, 16)
    assert snapshot(loaded) == snapshot(agent)
    for deterministic in (True, False):
        answers = (each.predict(states, deterministic=deterministic)[0] for each in (agent, loaded))
        np.testing.assert_equal(*answers)


def test_a_new_env_brings_its_own_model(tmp_path):
    agent = HeuristicSearch(random_task(0))
    agent.save(tmp_path / "agent")
    agent.set_env(random_task(1))
    expected = HeuristicSearch(random_task(1)).action_values(0).tolist()
    assert agent.action_values(0).tolist() == expected
    assert Agent.load(tmp_path / "agent", random_task(1)).action_values(0).tolist() == expected


@every_planner
def test_a_model_that_is_missing_or_may_be_wrong_is_refused(cls):
    with pytest.raises(TypeError, match="needs a model"):
        cls(Script())
    with pytest.raises(ValueError, match="TransformReward"):
        cls(gym.wrappers.TransformReward(random_task(), abs))
    with pytest.raises(ValueError, match="hidden"):
        cls("ShortCorridor-v0")
    with pytest.raises(ValueError, match="states and actions"):
        cls(random_task(), model="WindyGrid-v0")


def test_rtdp_asks_where_it_knows_no_bound():
    with pytest.raises(ValueError, match="initial_values="):
        RTDP(fork(), gamma=1)


@pytest.mark.parametrize("cls", [Rollout, MCTS])
@pytest.mark.parametrize("seed", range(3))
def test_a_deterministic_search_is_repeatable_and_still_leaves_the_maze(cls, seed):
    agent = cls("DynaMaze-v0", seed=seed)
    assert evaluate_policy(agent, "DynaMaze-v0", 1, max_episode_steps=2000) == (1, 0)
    for state in (None, 7):
        first, again = (agent.predict(np.arange(6), state, deterministic=True) for _ in range(2))
        np.testing.assert_equal(first, again)

"""What a study records equals what each seed's own `learn` gives, whichever way it runs."""

import gymnasium as gym
import numpy as np
import pytest

import rl_envs
from rl_agents import (
    Agent,
    Bandit,
    DivergenceError,
    Every,
    ExpectedSarsa,
    FeatureMatrix,
    QLearning,
    TDLambda,
    TDPrediction,
    evaluate_policy,
    policy_q_values,
    policy_value,
    solve,
    visit_distribution,
)
from rl_agents.experiments import SEED, Evaluation, Info, Make, PolicyValue, RmsError, run_study

gym.register_envs(rl_envs)
CLIFF, WALK, SEEDS = "BookCliffWalking-v0", "RandomWalk5-v0", [3, 0, 2**31]


def study(env, agent, **options):
    return run_study(env, agent, **{"seeds": SEEDS, "keep_runs": True, "n_jobs": 1} | options)


def wrapped(env_id):
    return lambda: gym.Wrapper(gym.make(env_id))


class Outsider:
    """Q-learning behind nothing but `learn` and `predict`. Like PPO, it overshoots."""

    def __init__(self, env, seed):
        self._inner = QLearning(env, seed=seed)
        self.predict, self.weights = self._inner.predict, self._inner.weights

    def learn(self, total_timesteps):
        self._inner.learn(total_timesteps + 500)


WAYS = {
    "together": (CLIFF, QLearning),
    "from a function": (CLIFF, lambda env, seed: QLearning(env, seed=seed)),
    "from a function without a seed": (CLIFF, lambda env: QLearning(env)),
    "from a made env": (gym.make(CLIFF), QLearning),
    "the standard way": (wrapped(CLIFF), QLearning),
    "an outsider": (CLIFF, Outsider),
}
every_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


def history(agent, read, **length):
    """`read(agent)` before learning, and after each step or episode."""
    seen = [np.array(read(agent))]
    unit = "episodes" if "total_episodes" in length else "steps"
    agent.learn(callback=Every(lambda a: seen.append(np.array(read(a))), **{unit: 1}), **length)
    return np.array(seen)


@every_way
def test_each_episode_equals_that_seed_alone(way):
    record = ["return", "length", "steps", "cumulative_reward", "reward", "weights"]
    results = study(*way, episodes=12, steps=10**6, record=record)
    for i, seed in enumerate(SEEDS):
        alone = QLearning(CLIFF, seed=seed)
        weights = history(alone, lambda agent: agent.weights, total_episodes=12)[1:]
        returns, lengths = alone.episode_returns, alone.episode_lengths
        expected = returns, lengths, lengths.cumsum(), returns.cumsum(), returns / lengths, weights
        for name, numbers in zip(record, expected, strict=True):
            np.testing.assert_array_equal(results.runs(name)[0, i], numbers)


@every_way
def test_chosen_steps_give_totals_and_means_since_the_last(way):
    at = [0, 1, 700, 701, 3000]
    results = study(*way, steps=3000, at=at, record=["reward", "episodes", "return"])
    for i, seed in enumerate(SEEDS):
        alone = QLearning(CLIFF, seed=seed)
        seen = history(alone, lambda a: (a._total_reward(), a.num_episodes), total_timesteps=3000)
        totals, episodes = seen[at].T
        assert results.runs("episodes")[0, i].tolist() == episodes.tolist()
        np.testing.assert_allclose(results.runs("reward")[0, i, 1:], np.diff(totals) / np.diff(at))
        returns = results.runs("return")[0, i]
        assert np.isnan(returns[:2]).all()
        assert returns[-1] == pytest.approx(alone.episode_returns[int(episodes[-2]) :].mean())


@every_way
@pytest.mark.parametrize("span", [True, (1, 1), (2, 2), (4, 9), (12, 12)])
def test_an_average_is_the_mean_of_its_points(way, span):
    record = ["return", "steps", "weights", lambda agent: agent.weights.min()]
    each = study(*way, episodes=12, steps=10**6, record=record)
    averaged = study(*way, episodes=12, steps=10**6, record=record, average=span)
    first, last = (1, 12) if span is True else span
    for name in each.measures:
        expected = each.runs(name)[:, :, first - 1 : last].mean(axis=2)
        np.testing.assert_allclose(averaged.runs(name), expected)


@pytest.mark.parametrize("env_id", ["TenArmedBandit-v0", "AssociativeBandit-v0"])
@pytest.mark.parametrize("make", [str, wrapped])
def test_info_fields_equal_a_loop_by_hand(env_id, make):
    results = study(
        make(env_id), Bandit, steps=50, record=[Info("is_optimal"), Info("optimal_action")]
    )
    for i, seed in enumerate(SEEDS):
        env = gym.make(env_id)
        agent, (observation, _) = Bandit(env, seed=seed), env.reset(seed=seed)
        for step in range(50):
            action = agent.act(observation)
            following, reward, _, _, info = env.step(action)
            agent.update(observation, action, reward, following, False)
            observation = following
            assert {name: results.runs(name)[0, i, step] for name in info} == info


def test_a_field_that_only_the_last_step_has():
    class Judged(gym.Wrapper):
        def step(self, action):
            *outcome, info = super().step(action)
            return *outcome, {"is_success": outcome[1] > 0} if outcome[2] else info

    def env():
        return Judged(gym.make(WALK))

    results = study(env, TDPrediction, episodes=20, record=["return", Info("is_success", True)])
    np.testing.assert_array_equal(results.runs("is_success"), results.runs("return"))
    with pytest.raises(ValueError, match="info has no 'is_success'"):
        study(env, TDPrediction, episodes=20, record=Info("is_success"))


@pytest.mark.parametrize("features", [None, FeatureMatrix(np.random.default_rng(0).random((7, 3)))])
def test_errors_of_state_values(features):
    env = gym.make(WALK)
    truth, live = policy_value(env), ~env.unwrapped.model.terminal
    record = {
        "uniform": RmsError(),
        "visits": RmsError(weighting="visits"),
        "start": RmsError(weighting="start", squared=True),
        "own": RmsError(np.arange(7), weighting=[0, 3, 1, 0, 0, 0, 0]),
    }
    agent = Make(TDPrediction, features=features, initial_values=0.25)
    results = study(WALK, agent, episodes=10, at=range(11), record=record)
    for i, seed in enumerate(SEEDS):
        values = history(agent(0, env=env, seed=seed), lambda a: a.values, total_episodes=10)
        squares = (values - truth) ** 2
        expected = {
            "uniform": squares[:, live].mean(axis=1) ** 0.5,
            "visits": (squares @ visit_distribution(env)) ** 0.5,
            "start": squares[:, 3],
            "own": ((values[:, 1:3] - [1, 2]) ** 2 @ [0.75, 0.25]) ** 0.5,
        }
        for name, numbers in expected.items():
            np.testing.assert_allclose(results.runs(name)[0, i], numbers)


def test_the_first_error_of_example_6_2():
    agent = Make(TDPrediction, initial_values=0.5)
    error = study(WALK, agent, episodes=1, at=0, record=RmsError()).mean()
    assert error == pytest.approx(np.sqrt(1 / 18))


def test_an_error_read_from_python_equals_the_compiled_one():
    class Plain(TDPrediction):
        weights_are_live = False

    ours, plain = (study(WALK, a, episodes=9, record=RmsError()) for a in (TDPrediction, Plain))
    np.testing.assert_allclose(ours.runs(), plain.runs())


def test_action_values_are_judged_against_the_optimal_ones():
    env = gym.make("Gambler-v0", goal=8)
    best = solve(env).q_values
    counted = np.isfinite(best) & ~env.unwrapped.model.terminal[:, None]
    record = {"default": RmsError(), "given": RmsError(best)}
    results = study(env, QLearning, steps=500, at=500, record=record)
    squares = np.where(counted, QLearning(env, seed=3).learn(500).q_values - best, 0) ** 2
    by_state = squares.sum(axis=1)[1:8] / counted.sum(axis=1)[1:8]
    for name in record:
        assert results.runs(name)[0, 0, 0] == pytest.approx(by_state.mean() ** 0.5)


@pytest.mark.parametrize("agent", [QLearning, Outsider])
def test_judging_the_policy_leaves_learning_alone(agent):
    record = [PolicyValue(horizon=30), Evaluation(2, max_episode_steps=30), "cumulative_reward"]
    env = gym.make(CLIFF, max_episode_steps=30)
    results = study(env, agent, steps=20_000, at=[100, 20_000], record=record, seeds=[3])
    alone = QLearning(env, seed=3).learn(20_000)
    assert results.mean("cumulative_reward")[0, 1] == alone._total_reward()
    assert results.mean("policy_value")[0, 1] == policy_value(CLIFF, alone, horizon=30)[36]
    assert results.mean("evaluation")[0, 1] == evaluate_policy(alone, env)[0]


def test_a_policy_that_loops_is_worth_minus_infinity():
    results = study(CLIFF, QLearning, episodes=2000, at=[0, 2000], record=PolicyValue())
    assert results.mean().tolist() == [[-np.inf, -13]]


def test_a_task_per_seed():
    env = Make("RandomMDP-v0", n_states=20, task_seed=SEED)
    results = study(env, QLearning, steps=200, at=200, record=["weights", RmsError()])
    for i, seed in enumerate(SEEDS):
        alone = study(
            Make(env.factory, n_states=20, task_seed=seed),
            QLearning,
            seeds=[seed],
            steps=200,
            at=200,
            record=["weights", RmsError()],
        )
        for name in results.measures:
            np.testing.assert_array_equal(results.runs(name)[0, i], alone.runs(name)[0, 0])
    assert len(set(results.runs("rms_error").flat)) == 3


def test_a_wrapper_carries_nothing_from_run_to_run():
    def env():
        return gym.wrappers.NormalizeReward(gym.make(CLIFF))

    together, alone = (study(env, QLearning, steps=50, seeds=s).runs() for s in ([1, 2], [2]))
    np.testing.assert_array_equal(together[0, 1], alone[0, 0])


def test_a_rule_of_ones_own():
    class Counting(Agent):
        n_updates = 0

        def update(self, *transition, **masks):
            self.n_updates += 1

    results = study(CLIFF, Counting, steps=5, at=range(6), record="n_updates")
    assert results.mean().tolist() == [[0, 1, 2, 3, 4, 5]]


@every_way
def test_until_stops_a_run_and_holds_its_totals(way):
    def is_low(agent):
        return agent.weights.min() < -25

    options = {"steps": 10**6, "record": ["steps", "return"], "until": is_low}
    results = study(*way, episodes=100, **options)
    for i, seed in enumerate(SEEDS):
        alone = QLearning(CLIFF, seed=seed)
        alone.learn(total_episodes=100, callback=Every(lambda a: not is_low(a), episodes=1))
        assert alone.num_episodes < 100
        assert results.runs("steps")[0, i, -1] == alone.num_timesteps
        assert np.isfinite(results.runs("return")[0, i]).sum() == alone.num_episodes
    never = study(*way, episodes=3, **options | {"until": lambda agent: False})
    assert (never.unfinished, results.unfinished) == (3, 0)
    assert np.isnan(never.mean("steps")).tolist() == [[False, False, True]]


@every_way
def test_runs_that_use_up_their_steps_are_counted(way):
    lengths = [QLearning(CLIFF, seed=seed).learn(2000).num_episodes for seed in SEEDS]
    results = study(*way, episodes=max(lengths), steps=2000)
    assert results.unfinished == sum(n < max(lengths) for n in lengths) > 0
    assert np.isfinite(results.mean()).sum() == min(lengths)


@pytest.mark.parametrize("make", [str, wrapped])
def test_diverged_runs_are_counted_and_never_vanish_into_a_mean(make):
    agent, errors = Make(TDLambda, learning_rate=0.4, trace_decay=0.99), []
    for seed in range(40):
        try:
            errors.append(
                agent(0, env="RandomWalk19-v0", seed=seed).learn(total_episodes=10).values
            )
        except DivergenceError:
            continue
    results = study(
        make("RandomWalk19-v0"), agent, seeds=40, episodes=10, at=[0, 10], record="values"
    )
    assert 0 < results.diverged == 40 - len(errors) < 40
    assert (results.mean()[0, 0] == 0).all()
    assert np.isnan(results.mean()[0, 1]).all()
    np.testing.assert_allclose(results.mean(survivors=True)[0, 1], np.mean(errors, axis=0))
    assert f"{40 - len(errors)} of 40 runs diverged" in repr(results)


def test_action_values_of_a_fixed_policy():
    env, policy = gym.make("SmallGrid-v0"), np.full((16, 4), 0.25)
    agent = Make(ExpectedSarsa, target_policy=policy)
    error = study(env, agent, steps=1, at=0, record=RmsError(squared=True), seeds=1).mean()
    assert error == pytest.approx((policy_q_values(env)[1:15] ** 2).mean())
    with pytest.raises(ValueError, match="pass true_values="):
        study(env, Make(QLearning, behaviour_policy=policy), steps=1, record=RmsError())


def test_an_agent_that_cuts_its_own_episodes_off():
    class Impatient:
        def __init__(self, env):
            self.env = env

        def learn(self, steps):
            for length in range(1, steps):
                self.env.reset()
                for _ in range(length):
                    self.env.step(0)

    results = study(CLIFF, Impatient, steps=99, episodes=4, seeds=1)
    assert results.mean().tolist() == [[-1, -2, -3, -4]]


@pytest.mark.parametrize("record", ["length", ["length", "num_episodes"]])
def test_a_run_that_is_stuck_in_an_episode_ends_as_unfinished(record, monkeypatch):
    lengths = QLearning(CLIFF, seed=3).learn(total_episodes=9).episode_lengths

    class Own(QLearning):
        def update(self, *transition, **masks):
            super().update(*transition, **masks)

    for agent in (QLearning, Own):
        for longest, n_done in ((lengths.max(), 9), (lengths.max() - 1, lengths.argmax())):
            monkeypatch.setattr("rl_agents.experiments.plan.LONGEST_EPISODE", int(longest))
            results = study(CLIFF, agent, episodes=9, seeds=[3], record=record)
            assert np.isfinite(results.mean("length")).sum() == n_done
            assert results.unfinished == (n_done < 9)

"""The rules that every finite id of the catalog follows."""

import dataclasses
import pickle
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from envs.support import assert_fits, assert_mean, make, step_from
from gymnasium.envs.registration import load_env_creator

from rl_envs import CATALOG, FiniteEnv

FINITE = [i for i in CATALOG if issubclass(load_env_creator(gym.spec(i).entry_point), FiniteEnv)]


@pytest.fixture(scope="module", params=FINITE)
def env(request):
    env = make(request.param)
    env.reset(seed=0)
    return env


def some(candidates, count):
    """Up to `count` of the places where a boolean array is true."""
    return np.random.default_rng(0).permutation(np.argwhere(candidates))[:count].tolist()


def test_sampled_steps_fit_p(env):
    model = env.model
    is_random = np.diff(model.starts)[model.rows] > 1
    for pairs, n_samples in ((some(is_random, 8), 2000), (some(~is_random, 150), 2)):
        for state, action in pairs:
            chances, rewards = defaultdict(float), defaultdict(float)
            for chance, landing, reward, terminated in env.P[state][action]:
                chances[landing, terminated] += chance
                rewards[landing, terminated] += chance * reward
            seen = defaultdict(list)
            for _ in range(2000 if len(model.reward_stds) else n_samples):
                observation, reward, terminated, _, _ = step_from(env, state, action)
                assert observation == model.observations[env.s]
                seen[env.s, terminated].append(reward)
            landings = [outcome for outcome, paid in seen.items() for _ in paid]
            if len(chances) == 1:
                assert set(landings) == set(chances)
            else:
                assert_fits(landings, chances)
            assert_mean(np.concatenate(list(seen.values())), model.rewards[state, action])
            for outcome, paid in seen.items():
                if len(paid) >= 100:
                    assert_mean(paid, rewards[outcome] / chances[outcome])


def test_starts_fit_the_initial_distribution(env):
    starts = []
    for _ in range(3000):
        env.reset()
        starts.append(env.s)
    assert_fits(starts, dict(enumerate(env.initial_state_distrib)))


def test_p_and_the_exports_agree(env):
    model = env.model
    matrices, rewards = model.to_scipy()
    assert list(env.P) == list(range(model.n_states))
    assert all(list(row) == list(range(model.n_actions)) for row in env.P.values())
    for matrix in matrices:
        np.testing.assert_allclose(matrix.sum(axis=1), 1, rtol=1e-12)
    for state, action in some(np.ones_like(model.legal), 100):
        chances, landings, paid, ends = map(np.array, zip(*env.P[state][action], strict=True))
        row = np.bincount(landings, chances, model.n_states)
        np.testing.assert_allclose(matrices[action][[state]].toarray()[0], row)
        assert rewards[state, action] == pytest.approx(chances @ paid)
        assert np.array_equal(ends, model.terminal[landings])
    if model.n_states <= 1000:
        dense, dense_rewards = model.to_dense()
        assert np.array_equal(dense, [matrix.toarray() for matrix in matrices])
        assert np.array_equal(dense_rewards, rewards)


def test_terminal_states_absorb_at_no_reward(env):
    assert env.continuing != env.model.terminal.any()
    for state in np.flatnonzero(env.model.terminal).tolist():
        assert all(listed == [(1.0, state, 0.0, True)] for listed in env.P[state].values())


def test_an_episode_starts_at_any_index_or_label(env):
    for (state,) in some(np.ones_like(env.model.terminal), 50):
        label = env.states[state]
        assert env.states.index(label) == state
        for given in (state, np.array(state), *[label] * (not isinstance(label, int))):
            observation, _ = env.reset(options={"state": given})
            assert (env.s, observation) == (state, env.model.observations[state])


def test_masks_are_the_models(env):
    legal = env.model.legal
    for (state,) in some(~env.model.terminal, 50):
        _, info = env.reset(options={"state": state})
        assert np.array_equal(env.action_masks(), legal[state])
        after = env.step(0)[4]
        assert ("action_mask" in info) == ("action_mask" in after) == (not legal.all())
        if not legal.all():
            assert info["action_mask"].dtype == np.int8
            assert np.array_equal(
                [info["action_mask"], after["action_mask"]], legal[[state, env.s]]
            )


def test_an_illegal_action_acts_as_the_nearest_legal_one(env):
    for state, action in some(~env.model.legal, 50):
        nearest = min(np.flatnonzero(env.model.legal[state]), key=lambda a: abs(a - action))
        assert env.P[state][action] == env.P[state][nearest]
        results = []
        for choice in (action, nearest):
            env.reset(seed=state, options={"state": state})
            results.append(env.step(choice)[:4])
        assert results[0] == results[1]


def test_reward_shift_moves_every_reward_but_the_terminal_ones(env):
    shifted = make(env.spec.id, reward_shift=2.5)
    shift = 2.5 * ~env.model.terminal
    np.testing.assert_allclose(shifted.model.rewards, env.model.rewards + shift[:, None])
    for state, action in some(env.model.legal, 30):
        for either in (env, shifted):
            either.reset(seed=0, options={"state": state})
        assert shifted.step(action)[1] == pytest.approx(env.step(action)[1] + shift[state])


def test_the_model_is_read_only_even_in_a_copy(env):
    for model in (env.model, pickle.loads(pickle.dumps(env)).model):
        arrays = [getattr(model, field.name) for field in dataclasses.fields(model)]
        assert not any(a.flags.writeable for a in [*arrays, model.rewards] if a is not None)
        with pytest.raises(dataclasses.FrozenInstanceError):
            model.initial = None


def test_exports_are_the_users_own(env):
    matrices, rewards = env.model.to_scipy()
    matrices[0].data[:], rewards[:] = 0, np.nan
    matrices, rewards = env.model.to_scipy()
    assert matrices[0].sum() == pytest.approx(env.model.n_states)
    assert np.isfinite(rewards).all()

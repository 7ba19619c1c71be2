"""What holds for every agent."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import every_case, snapshot

from rl_agents import Every, evaluate_policy, record_episodes

STEPS = 3000


@every_case
def test_both_ways_give_the_same_bits_and_leave_the_same_env(case):
    envs = case.env(render_mode="ansi"), gym.Wrapper(case.env(render_mode="ansi"))
    fast, standard = (case.make(env).learn(STEPS) for env in envs)
    assert (fast.ran_compiled, standard.ran_compiled) == (True, False)
    assert snapshot(fast) == snapshot(standard)
    assert envs[0].render() == envs[1].render()
    assert envs[0].np_random.bit_generator.state == envs[1].np_random.bit_generator.state
    futures = [[env.step(0)[:4] for _ in range(200)] for env in envs]
    np.testing.assert_equal(*futures)


@every_case
def test_the_rule_gives_the_same_bits_in_plain_python(case):
    class Plain(case.agent):
        def _end_episode(self, last_state, terminated):
            super()._end_episode(last_state, terminated)

    plain = case._replace(agent=Plain).make().learn(600)
    assert not plain.ran_compiled
    assert snapshot(plain) == snapshot(case.make().learn(600))


@every_case
@pytest.mark.slow
def test_a_loop_of_act_and_update_equals_learn(case):
    env, agent = case.env(), case.make()
    observation, info = env.reset(seed=0, options=agent.reset_options)
    for _ in range(STEPS):
        mask = info.get("action_mask")
        action = agent.act(observation, mask)
        following, reward, terminated, truncated, info = env.step(action)
        masks = {"action_mask": mask, "next_action_mask": info.get("action_mask")}
        agent.update(observation, action, reward, following, terminated, truncated, **masks)
        observation = following
        if terminated or truncated:
            observation, info = env.reset(options=agent.reset_options)
    assert snapshot(agent) == snapshot(case.make().learn(STEPS))


@every_case
def test_recorded_episodes_equal_a_loop_of_updates(case):
    class Plain(case.agent):  # which spares compiling the replay for every class
        def _end_episode(self, last_state, terminated):
            super()._end_episode(last_state, terminated)

    player, at_once, stepwise = (case._replace(agent=Plain).make() for _ in range(3))
    episodes = record_episodes(
        player, case.env(), 2, deterministic=False, max_episode_steps=9, seed=0
    )
    if case.refuses_recordings:
        with pytest.raises(ValueError, match=case.refuses_recordings):
            at_once.learn_from(episodes)
        assert snapshot(at_once) == snapshot(stepwise)
        return
    for episode in episodes:
        seen, actions = episode.observations, [*episode.actions, None]
        masks = episode.action_masks or [None] * len(seen)
        for t, reward in enumerate(episode.rewards):
            is_last = t + 1 == len(episode)
            stepwise.update(
                *(
                    seen[t],
                    actions[t],
                    reward,
                    seen[t + 1],
                    is_last and episode.terminated,
                    is_last,
                ),
                action_mask=masks[t],
                next_action_mask=masks[t + 1],
                next_action=actions[t + 1],
            )
    assert snapshot(at_once.learn_from(episodes)) == snapshot(stepwise)
    assert at_once.num_episodes == 2


@every_case
def test_the_seed_fixes_the_run(case):
    runs = [snapshot(case.make(seed=seed).learn(STEPS)) for seed in (1, 1, 2, None, None)]
    assert runs[0] == runs[1] != runs[2]
    assert runs[3] != runs[4]


@every_case
@pytest.mark.parametrize("wrap", [lambda env: env, gym.Wrapper], ids=["compiled", "standard"])
def test_pausing_saving_and_copying_mid_episode_change_nothing(case, wrap, tmp_path):
    agent = case.make(wrap(case.env())).learn(777)
    agent.predict(agent.observation_space.sample())
    agent.learn(500, Every(lambda agent: None, steps=7)).save(tmp_path / "agent.npz")
    agent = case.agent.load(tmp_path / "agent.npz", env=agent.env).learn(523)
    agent = pickle.loads(pickle.dumps(copy.deepcopy(agent).learn(200))).learn(STEPS - 2000)
    assert snapshot(agent) == snapshot(case.make().learn(STEPS))


@every_case
def test_evaluating_on_another_env_changes_nothing(case):
    agent = case.make().learn(1000)
    evaluate_policy(agent, case.env(max_episode_steps=20), 3, deterministic=False)
    assert snapshot(agent.learn(STEPS - 1000)) == snapshot(case.make().learn(STEPS))


@every_case
def test_evaluating_on_the_same_env_ends_the_open_episode(case):
    class Counting(gym.Wrapper):
        def reset(self, **arguments):
            lengths.append(0)
            return super().reset(**arguments)

        def step(self, action):
            lengths[-1] += 1
            return super().step(action)

    lengths, logs = [], []
    for env in (case.env(max_episode_steps=7), Counting(case.env(max_episode_steps=7))):
        agent = case.make(env).learn(5)
        evaluate_policy(agent, env, 2)
        del lengths[-2:]
        logs.append(agent.learn(total_episodes=1).episode_lengths.tolist())
    assert logs == [lengths, lengths]


@every_case
@pytest.mark.slow
def test_each_of_many_seeds_equals_that_seed_alone(case):
    seeds = [3, 0, 2**40, 3]
    runs = case.make(seed=9).learn(100).learn_seeds(seeds, STEPS)
    for i, seed in enumerate(seeds):
        alone = case.make(seed=seed).learn(STEPS)
        assert runs.weights[i].tobytes() == alone.weights.tobytes()
        assert runs.episode_returns[i].tolist() == alone.episode_returns.tolist()
        assert runs.episode_lengths[i].tolist() == alone.episode_lengths.tolist()


@every_case
def test_only_legal_actions_are_taken_and_predicted(case):
    class Strict(gym.Wrapper):
        def step(self, action):
            assert self.unwrapped.action_masks()[action]
            result = super().step(action)[:4]
            seen.append((*result, {"action_mask": self.unwrapped.action_masks()}))
            return seen[-1]

    seen = []
    agent = case.make(Strict(case.env())).learn(1500)
    observations = np.array([step[0] for step in seen])
    masks = np.array([step[4]["action_mask"] for step in seen])
    for deterministic in (True, False):
        actions, _ = agent.predict(observations, deterministic=deterministic)
        assert masks[np.arange(len(seen)), actions].all()

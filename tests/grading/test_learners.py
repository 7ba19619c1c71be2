from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest

import rl_envs  # noqa: F401
from rl_agents import DoubleQLearning, Episode, QLearning, Sarsa, TDPrediction, check_learner

ALPHA = 0.5


def q_learning(q, s, a, r, s2, terminated, alpha, gamma, next_mask):
    target = r if terminated else r + gamma * q[s2][next_mask].max()
    q[s, a] += alpha * (target - q[s, a])


def sarsa(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    q[s, a] += alpha * (r + gamma * q[s_next, a_next] * (not terminated) - q[s, a])


def stops_at_truncation(q, s, a, r, s2, terminated, truncated, alpha, gamma, next_mask):
    q_learning(q, s, a, r, s2, terminated or truncated, alpha, gamma, next_mask)


def ours(env_id="WindyGrid-v0", rule=QLearning):
    return rule(gym.make(env_id), learning_rate=ALPHA)


@pytest.mark.parametrize("env_id", ["WindyGrid-v0", "DynaMaze-v0", "RecyclingRobot-v0"])
def test_the_default_recording_tells_the_usual_slips_from_the_rule(env_id):
    reference = ours(env_id)
    right = check_learner(q_learning, reference)
    assert right
    assert not right.notes  # so no case went untested
    report = check_learner(sarsa, reference)
    assert not report
    assert not report.transition.terminated
    assert report.theirs < report.ours  # since the next action taken was not the best
    report = check_learner(stops_at_truncation, reference)
    assert report.transition.truncated
    assert report.theirs == pytest.approx(
        report.before + ALPHA * (report.transition.reward - report.before)
    )
    assert not reference.q_values.any()


def test_the_first_difference_is_named_with_both_values():
    # Right from (3, 0), back, then cut off: Q((3, 0), right) is -0.5 when it is next looked at.
    episode = Episode([30, 31, 30, 31], [1, 3, 1], [-1, -1, -1], terminated=False)
    report = check_learner(sarsa, ours(), episode)
    assert (report.episode, report.step, report.n_updates, report.entry) == (0, 1, 2, (31, 3))
    assert (report.before, report.theirs, report.ours) == (0, -0.75, -0.5)
    assert "state (3, 1), action left, reward -1, next state (3, 0)" in str(report)
    assert "Q((3, 1), left) was 0. Theirs is now -0.75, and ours -0.5." in str(report)
    assert "was not tested" in str(check_learner(stops_at_truncation, ours(), episode))


def test_sarsa_is_given_the_same_next_actions():
    assert check_learner(sarsa, ours(rule=Sarsa))
    assert "no next_action" in str(check_learner(q_learning, ours(rule=Sarsa)))
    assert not check_learner(ours(rule=Sarsa), ours())
    assert check_learner(ours(), ours())


EPISODES = [Episode([30, 31, 30, 31, 37], [1, 3, 1, 1], [-1, -1, -1, -1])] * 3


class Own:
    def __init__(self, table, alpha=ALPHA):
        self.memory, self.alpha = table, alpha

    def update(self, here, move, gain, there, done):
        row = self.memory[here]
        row[move] += self.alpha * (gain + (0 if done else max(self.memory[there])) - row[move])


@pytest.mark.parametrize(
    "table",
    [
        lambda: np.zeros((70, 4), np.float32),
        lambda: np.full((70, 4), 3.3),
        lambda: [[0.0] * 4 for _ in range(70)],
        lambda: defaultdict(lambda: np.ones(4)),
    ],
)
def test_an_object_may_keep_any_table(table):
    assert check_learner(Own(table()), ours(), EPISODES)
    assert check_learner(Own(table(), 0.1), ours(), EPISODES).n_updates == 1


def test_a_function_may_return_its_result_or_keep_its_own_table():
    def new_value(q, s, a, r, s2, terminated):
        return q[s, a] + ALPHA * (r + q[s2].max() - q[s, a])

    def new_table(q, s, a, *rest):
        result = q.copy()
        result[s, a] = new_value(q, s, a, *rest[:3])
        return result

    own = Own(np.zeros((70, 4)))
    assert "must edit it" in str(check_learner(new_value, ours(), EPISODES))
    assert check_learner(new_table, ours(), EPISODES)
    assert check_learner(own.update, ours(), EPISODES, table=own.memory)


def test_state_values_are_compared_too():
    def td(v, s, r, s2, alpha):
        v[s] += alpha * (r + v[s2] - v[s])

    def backwards(v, s, r, s2, alpha):
        td(v, s2, r, s, alpha)

    reference = ours("RandomWalk5-v0", TDPrediction)
    assert check_learner(td, reference)
    assert not check_learner(backwards, reference)


def test_what_cannot_be_compared_is_refused():
    with pytest.raises(ValueError, match="draws random numbers"):
        check_learner(q_learning, ours(rule=DoubleQLearning), EPISODES)
    with pytest.raises(ValueError, match=r"shape \(4, 70\)"):
        check_learner(Own(np.zeros((4, 70))), ours(), EPISODES)
    with pytest.raises(ValueError, match="no episodes"):
        check_learner(q_learning, ours(), [])
    with pytest.raises(TypeError, match="look like next_state"):
        check_learner(lambda q, s1, a, r, s2: None, ours(), EPISODES)
    with pytest.raises(TypeError, match="instance"):
        check_learner(Own, ours(), EPISODES)
    with pytest.raises(ZeroDivisionError, match="episode 0, step 0"):
        check_learner(lambda q, s, a: 1 / 0, ours(), EPISODES)

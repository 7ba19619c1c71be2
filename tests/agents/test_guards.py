"""Misuse and bad luck end in a clear message, never in a wrong result or a hang."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot
from gymnasium.spaces import Dict, Discrete

from rl_agents import (
    MCTS,
    TDC,
    UCB,
    ActorCritic,
    Agent,
    BatchTD,
    DoubleQLearning,
    DynaQ,
    EpsilonGreedy,
    GradientBandit,
    HeuristicSearch,
    Linear,
    MonteCarloControl,
    QLearning,
    Sarsa,
    TDPrediction,
    evaluate_policy,
    record_episodes,
)
from rl_agents.core.running import stuck

pytestmark = pytest.mark.usefixtures("in_python")

GO_ON, END = (0, -1.0, False, False), (0, -1.0, True, False)


class AskForMasks(Script):
    """Has masks as sb3-contrib wants them, and none in `info`."""

    def action_masks(self):
        assert not self.is_over
        return np.array([False, True, True])

    def reset(self, **arguments):
        self.is_over = False
        return super().reset(**arguments)

    def step(self, action):
        result = super().step(action)
        self.is_over = result[2]
        return result


def test_masks_that_are_only_in_a_method_bind_learning_evaluation_and_recording():
    env = gym.Wrapper(AskForMasks(GO_ON, GO_ON, END))
    agent = QLearning(env, epsilon=0.5, seed=0).learn(60)
    assert agent.predict(0, deterministic=True)[0] != 0
    evaluate_policy(QLearning(env), env, 2)
    (episode,) = record_episodes(None, env, seed=0)
    assert set(env.unwrapped.actions) == {1, 2}
    assert episode.action_masks[0].tolist() == [False, True, True]


def test_a_wrapper_or_a_subclass_can_add_masks_to_our_envs():
    class NeverUp:
        def action_masks(self):
            return np.arange(4) > 0

    class Wrapped(NeverUp, gym.Wrapper): ...

    class Derived(NeverUp, type(gym.make("SmallGrid-v0").unwrapped)): ...

    for env in (Wrapped(gym.make("SmallGrid-v0")), Derived()):
        values = QLearning(env, seed=0).learn(100).q_values
        assert values.any(axis=0).tolist() == [False, True, True, True]


def test_our_masks_bind_through_a_wrapper_that_drops_info():
    class Silent(gym.Wrapper):
        def step(self, action):
            return *self.env.step(action)[:4], {}

    agents = (QLearning(wrap(gym.make("Gambler-v0")), seed=0) for wrap in (Silent, gym.Wrapper))
    silent, plain = (snapshot(agent.learn(50)) for agent in agents)
    assert silent == plain


def test_masks_of_other_actions_than_the_agents_are_not_used():
    env = gym.Wrapper(AskForMasks(GO_ON))
    env.action_space = gym.spaces.Discrete(2)
    QLearning(env, epsilon=1, seed=0).learn(20)
    assert set(env.unwrapped.actions) == {0, 1}


def test_an_episode_that_is_stuck_is_truncated_alike_for_one_seed_and_many(monkeypatch):
    monkeypatch.setattr(stuck, "LONGEST_EPISODE", 30)
    monkeypatch.setattr(stuck, "_STEPS_PER_PAIR", 0)
    agent = Sarsa(Script(END, *[GO_ON] * 34), seed=0)
    with pytest.warns(UserWarning, match="3 of the episodes had not ended after 30 steps"):
        assert agent.learn(total_episodes=7).episode_lengths.tolist() == [1, *[30, 5] * 3]
    with pytest.warns(UserWarning, match="had not ended"):
        runs = Sarsa(Script(END, *[GO_ON] * 34)).learn_seeds([0], total_episodes=7)
    assert runs.weights[0].tolist() == agent.weights.tolist()
    assert Sarsa(Script(GO_ON)).learn(100, total_episodes=1).num_episodes == 0
    endless = Sarsa(Script(GO_ON))
    with pytest.raises(RuntimeError, match="3 episodes in a row"):
        endless.learn(total_episodes=1000)
    assert endless.num_timesteps == 90


def test_learn_seeds_warns_as_learn_does_though_only_an_early_run_gave_cause():
    env = Script(*[GO_ON] * 5, *[END] * 7)
    with pytest.warns(UserWarning, match="max_episode_steps=3") as caught:
        MonteCarloControl(env, max_episode_steps=3).learn_seeds([0, 1], 6)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize("cls", [MonteCarloControl, Sarsa])
def test_one_rule_of_coverage_holds_for_as_long_as_the_agent_learns(cls):
    def make(**options):
        return cls(Script(GO_ON, END), **{"target_policy": [[0.2, 0.3, 0.5]] * 3} | options)

    agent = make(epsilon=Linear(0.5, 0, 10))
    with pytest.raises(ValueError, match="epsilon above 0"):
        agent.learn(11)
    agent.learn(8).epsilon = 0
    with pytest.raises(ValueError, match="epsilon above 0"):
        agent.learn(1)
    assert make(epsilon=Linear(0.5, 0, 10), target_policy=EpsilonGreedy(0)).learn(11).num_episodes
    lacking = {"target_policy": EpsilonGreedy(0), "behaviour_policy": [[0, 0.5, 0.5]] * 3}
    with pytest.raises(ValueError, match="action 0, which the behaviour policy never tries"):
        make(**lacking).learn(1)
    assert cls(AskForMasks(GO_ON, END), **lacking).learn(4).num_episodes == 2


def test_a_file_opens_without_the_env_that_excused_its_terminal_states(tmp_path):
    behaviour = [[1, 0], *[[0.5, 0.5]] * 19, [1, 0]]
    env = gym.make("RandomWalk19-v0", steered=True)
    agent = TDPrediction(env, target_policy=[[0.4, 0.6]] * 21, behaviour_policy=behaviour)
    agent.save(tmp_path / "agent")
    assert snapshot(Agent.load(tmp_path / "agent")) == snapshot(agent)


def test_an_assigned_flag_is_saved(tmp_path):
    agent = MonteCarloControl("SmallGrid-v0")
    agent.exploring_starts = True
    agent.save(tmp_path / "agent")
    assert Agent.load(tmp_path / "agent").reset_options == {"anywhere": True}


@pytest.mark.parametrize(
    ("cls", "part"),
    [(QLearning, "q"), (QLearning, "encoder"), (DynaQ, "model"), (ActorCritic, "critic")],
)
@pytest.mark.parametrize("other", ["WindyGrid-v0", "SmallGrid-v0"])
def test_a_part_cannot_be_replaced_by_hand(cls, part, other):
    agent = cls("WindyGrid-v0", seed=0)
    for replacement in (getattr(cls(other), part), None):
        with pytest.raises(TypeError, match="assign the weights"):
            setattr(agent, part, replacement)
    assert snapshot(agent.learn(20)) == snapshot(cls("WindyGrid-v0", seed=0).learn(20))


def test_nor_can_a_policy_or_the_arrays_that_the_library_resizes():
    agent = DynaQ("WindyGrid-v0")
    with pytest.raises(TypeError, match="built around"):
        agent.policy = UCB()
    with pytest.raises(ValueError, match="must stay"):
        agent.model.latest = np.zeros((2, 4), np.int64)
    with pytest.raises(TypeError, match="built around"):
        agent.encoder.n_digits = 5


@pytest.mark.parametrize(
    ("cls", "name"),
    [
        *((cls, "weights") for cls in (QLearning, DoubleQLearning, GradientBandit, ActorCritic)),
        *((cls, "values") for cls in (TDPrediction, MCTS)),
        (ActorCritic, "value_weights"),
        (TDC, "secondary_weights"),
    ],
)
def test_assigning_what_is_learned_writes_into_the_live_array(cls, name):
    agent = cls("SmallGrid-v0")
    live = getattr(agent, name)
    setattr(agent, name, live.__iadd__(1))  # agent.name += 1
    setattr(agent, name, (live * 1e12).tolist())
    for misfit in (live[1:], live * np.nan, "high"):
        with pytest.raises(ValueError, match=name):
            setattr(agent, name, misfit)
    assert (live == 1e12).all()
    if cls is not MCTS:
        agent.learn(50)  # such large values were given, so they have not diverged


def test_what_is_worked_out_cannot_be_assigned():
    linear, batch = TDPrediction("SmallGrid-v0", features=np.ones((16, 1))), BatchTD("SmallGrid-v0")
    with pytest.raises(AttributeError, match="works out its values"):
        linear.values += 1
    with pytest.raises(ValueError, match="read-only"):
        batch.weights += 1
    assert not linear.weights.any()
    assert not batch.weights.any()


def test_initial_values_at_load_are_refused_unless_they_are_the_saved_ones(tmp_path):
    QLearning("SmallGrid-v0", initial_values=2).save(tmp_path / "agent")
    with pytest.raises(ValueError, match="initial_values= would have no effect"):
        QLearning.load(tmp_path / "agent", initial_values=5)
    assert QLearning.load(tmp_path / "agent", initial_values=2).weights.min() == 2


@pytest.mark.parametrize("zero_stake", [False, True])
def test_a_planner_loaded_onto_another_env_takes_its_legal_actions(zero_stake, tmp_path):
    before, after = (
        gym.make("Gambler-v0", goal=8, zero_stake=z) for z in (not zero_stake, zero_stake)
    )
    HeuristicSearch(before).save(tmp_path / "agent")
    expected = HeuristicSearch(after).action_values(3).tolist()
    assert Agent.load(tmp_path / "agent", after).action_values(3).tolist() == expected
    assert Agent.load(tmp_path / "agent", model=after).action_values(3).tolist() == expected


def test_a_policy_over_a_box_is_passed_again_at_load(tmp_path):
    options = {"target_policy": lambda observation: 2 * (observation[1] > 0)}
    agent = TDPrediction("BookMountainCar-v0", features=car_tiles(), seed=0, **options).learn(20)
    agent.save(tmp_path / "agent")
    with pytest.raises(ValueError, match=r"load\(path, target_policy="):
        Agent.load(tmp_path / "agent")
    assert snapshot(Agent.load(tmp_path / "agent", **options)) == snapshot(agent)
    assert agent.learn_seeds([0], 20).weights[0].tolist() == agent.weights.tolist()


def test_set_env_refuses_a_dict_space_in_another_order():
    agent = QLearning(Script(observation_space=Dict(y=Discrete(2), x=Discrete(3))))
    with pytest.raises(ValueError, match="another order"):
        agent.set_env(Script(observation_space=Dict(x=Discrete(3), y=Discrete(2))))

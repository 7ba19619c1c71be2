import gymnasium as gym
import pytest
from PIL import Image

from rl_agents import Sarsa
from rl_book import judging, showing
from rl_envs import CATALOG


def test_list_names_every_id_and_its_place(rl_book):
    lines = rl_book("list").splitlines()
    assert [line.split()[0] for line in lines] == list(CATALOG)
    assert all(entry.place in line for entry, line in zip(CATALOG.values(), lines, strict=True))


def test_solve_prints_the_value_and_the_policy(rl_book):
    assert "from the start: -10.9646" in rl_book("solve", "windygridkingsstochastic")
    last_row = rl_book("solve", "CarRental-v0").splitlines()[-1].split()
    assert last_row[:6] == ["20", "+5", "+5", "+5", "+5", "+4"]
    assert "from the start: 0.823529" in rl_book("solve", "FrozenLake-v1", "--gamma", 1)


def test_the_demo_writes_its_episode(rl_book, tmp_path):
    gif, saved = tmp_path / "demo.gif", tmp_path / "agent.npz"
    printed = rl_book("train", "WindyGrid-v0", "--decay", "--gif", gif, "--save", saved)
    assert "on the compiled path" in printed
    with Image.open(gif) as movie:
        assert f"Path length: {movie.n_frames - 1} steps (optimal: 15)" in printed
    assert Sarsa.load(saved).num_timesteps == 100_000


@pytest.mark.parametrize("env_id", CATALOG)
def test_every_id_is_solved_or_refused_with_its_answer(rl_book, env_id):
    env, printed = gym.make(env_id).unwrapped, rl_book("solve", env_id)
    if hasattr(env, "model"):
        assert ("eward per step" if env.gamma is None else "alue from the start") in printed
    else:
        assert printed.startswith(f"rl-book: {env_id} ")
        assert CATALOG[env_id].answer in printed


@pytest.mark.parametrize("env_id", CATALOG)
def test_every_id_is_trained_and_recorded_or_refused(rl_book, env_id, tmp_path, monkeypatch):
    monkeypatch.setattr(showing, "_MOST_STEPS", 1)
    monkeypatch.setattr(judging, "_MOST_STEPS", 5)
    env, gif = gym.make(env_id).unwrapped, tmp_path / "episode.gif"
    printed = rl_book("train", env_id, "--steps", 2000, "--gif", gif)
    if env.observation_space.shape and env.action_space.n == 1:
        assert "no policy to train" in printed
    else:
        assert "policy's" in printed or "RMS error" in printed
        assert f"Wrote 1 step to {gif}" in printed


def test_an_agent_is_judged_on_the_task_that_it_learned(rl_book):
    assert "optimal action in 100%" in rl_book("train", "AssociativeBandit")
    assert f"(optimal: {0.95**15:.6g})" in rl_book("train", "BlockingMaze", "--steps", 5000)


def test_an_average_reward_task_is_solved_and_learned_as_one(rl_book):
    assert "Optimal reward per step: 2.747" in rl_book("solve", "AccessControl")
    assert "(optimal: 2.747" in rl_book("train", "AccessControl", "--steps", 1000)
    assert "exact value" in rl_book("train", "AccessControl", "--steps", 1000, "--gamma", 0.9)


def test_other_kinds_of_agent_keep_their_own_defaults(rl_book):
    printed = rl_book("train", "TeleportGrid", "--agent", "TDPrediction")
    assert "its own defaults" in printed
    assert float(printed.split()[-1]) < 1.5  # zeros would be off by 2.6


def test_solve_marks_walls_and_hidden_states(rl_book):
    assert rl_book("solve", "DynaMaze").splitlines()[5].split()[-2:] == ["#", "end"]
    assert "if it could tell them apart" in rl_book("solve", "ShortCorridor")
    assert "Value from the start: 0\n" in rl_book("solve", "rl_envs:RandomWalk19-v0")


def test_an_endless_policy_is_reported_and_cut_off(rl_book, tmp_path):
    printed = rl_book("train", "WindyGrid", "--steps", 1, "--gif", tmp_path / "stuck.gif")
    assert "exact value: -inf (optimal: -15)" in printed
    assert "cut off after 80 steps" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["solve", "WindyGird"], "did you mean WindyGrid-v0?"),
        (["solve", "BookMountainCar-v0"], "finite model"),
        (["train", "WindyGrid-v0", "--agent", "PPO"], "choose from"),
        (["train", "WindyGrid-v0", "--epsilon", 2], "epsilon must be between 0 and 1"),
        (["train", "CarRental-v0", "--episodes", 2], "continuing"),
        (["train", "TenArmedBandit", "--episodes", 2], "use --steps"),
        (["solve", "FrozenLake-v1"], "pass --gamma"),
        (["solve", "FrozenLake-v1", "--gamma", 1, "--picture", "lake.png"], "has no picture"),
        (["solve", "WindyGrid-v0", "--picture", "windy.txt"], "must end in .png"),
        (["solve", "WindyGrid-v0", "--method", "policy-iteration"], "add --watch"),
        (["train", "WindyGrid-v0", "--gif", "."], "is a folder"),
        (["train", "BookMountainCar-v0", "--learning-rate", 1], "diverged"),
    ],
)
def test_mistakes_get_a_message(rl_book, words, message):
    assert message in rl_book(*words)

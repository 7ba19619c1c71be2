"""What the pictures and the text of the small problems show."""

import numpy as np
import pytest
from envs.support import make, play

from rl_envs import FiniteEnv
from rl_envs.render.palette import AGENT


def lines_after(env_id, actions, state=None, **kwargs):
    env = make(env_id, render_mode="ansi", **kwargs)
    env.reset(seed=0, options=None if state is None else {"state": state})
    for action in actions:
        env.step(action)
    return env.render().splitlines()[:-1]


def test_a_diagram_lists_what_can_happen_next():
    assert lines_after("RecyclingRobot-v0", [], "low")[2:] == [
        "  search: p 0.4, r +2 to low",
        "  search: p 0.6, r -3 to high",
        "  wait: r +0.5 to low",
        "  recharge: r 0 to high",
    ]
    assert lines_after("MaximizationBias-v0", [0])[2:] == ["  10 actions: r ~ N(-0.1, 1) to end"]


def test_each_way_of_ending_lights_its_own_square():
    env, heights = make("RatMaze-v0", render_mode="rgb_array"), []
    for actions in ([0, 0], [0, 1], [1, 0], [1, 1]):
        env.reset()
        for action in actions:
            env.step(action)
        heights.append(np.argwhere((env.render() == AGENT).all(axis=2))[:, 0].mean())
    assert (np.diff(heights) > 30).all()


def test_the_cards_on_the_table_add_up_and_name_the_winner():
    env = make("BookBlackjack-v0", render_mode="ansi")
    for seed in range(200):
        env.reset(seed=seed)
        n_hits, terminated = 0, False
        while not terminated:
            hits = n_hits < seed % 4
            _, reward, terminated, _, _ = env.step(int(hits))
            n_hits += hits
        _, player, result, _ = env.render().splitlines()
        assert result == {1: "the player wins", 0: "a draw", -1: "the player loses"}[reward]
        assert player.count("[") == n_hits * ("natural" not in player)


def test_the_gambler_is_shown_the_stake_really_made():
    assert lines_after("Gambler-v0", [50], 90, p_heads=0)[1] == "90 -> 80: staked 10 and lost"


def test_a_full_system_rejects_whatever_the_action():
    assert lines_after("AccessControl-v0", [1], (0, 8), n_servers=3, p_free=1)[1] == (
        "the last customer, of priority 8, was rejected; 3 servers came free"
    )


def test_lines_show_the_place():
    assert "[A]" in lines_after("RandomWalk5-v0", [], "A")[0]
    assert lines_after("RandomWalk1000-v0", [], 1000)[0].endswith(".@| +1")
    assert lines_after("RandomWalk1000-v0", [], 1001)[0].endswith("..@ +1")
    assert lines_after("ShortCorridor-v0", [1, 0])[0].startswith("| . | x | @ | G |")
    assert lines_after("Golf-v0", [1])[0].startswith(". . . . . @ . . . . = = O")


def assert_draws_from_anywhere(env):
    """Past the end too, and after the state is set by hand."""
    env.reset(seed=0)
    for state in (0, len(env.states) // 2, len(env.states) - 1):
        env.reset(options={"state": state})
        for move in (lambda: None, lambda: play(env, 1), lambda: env.step(0), env.reset):
            move()
            env.render_mode = "rgb_array"
            assert max(env.render().shape) <= 1000
            env.s = state
            assert max(env.render().shape) <= 1000
            env.render_mode = "ansi"
            assert len(env.render()) < 3000


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        ("Gambler-v0", {"goal": 2, "zero_stake": True}),
        ("Golf-v0", {"tee": 1, "from_sand": 0}),
        ("Golf-v0", {"tee": 500, "putt": 900}),
        ("BookBlackjack-v0", {}),
        ("RandomWalk5-v0", {"n_states": 1, "max_jump": 9}),
        ("RandomWalk5-v0", {"n_states": 100_000, "steered": True}),
        ("AccessControl-v0", {"n_servers": 1, "priorities": [0.5]}),
        ("AccessControl-v0", {"n_servers": 70}),
        ("ShortCorridor-v0", {"length": 40, "switched": ()}),
        ("Baird-v0", {"n_upper": 1}),
        ("Baird-v0", {"n_upper": 30}),
        ("BranchingState-v0", {"branching": 1}),
        ("BranchingState-v0", {"branching": 1000}),
        ("RandomMDP-v0", {"n_states": 1, "n_actions": 40}),
        ("InterestChain-v0", {"n_states": 11}),
        ("MaximizationBias-v0", {"n_actions": 1}),
        ("TwoStateRing-v0", {"rewards": [1]}),
    ],
    ids=str,
)
def test_odd_sizes_are_drawn(env_id, kwargs):
    assert_draws_from_anywhere(make(env_id, render_mode="rgb_array", **kwargs))


@pytest.mark.parametrize("seed", range(12))
def test_any_small_problem_is_drawn(seed):
    rng, n = np.random.default_rng(seed), seed + 1

    def outcomes(state, action):
        lowest = state * (seed % 2)  # half of these have no way back
        return [(0.5, int(rng.integers(lowest, n)), rng.normal()) for _ in range(2)]

    assert_draws_from_anywhere(
        FiniteEnv.from_rules(
            outcomes, 1 + seed % 3, 0, 0.9, terminal=n - 1, states=range(n), render_mode="ansi"
        )
    )

"""The book's facts about its gridworlds and mazes."""

import copy

import numpy as np
import pytest
from envs.support import make, step_from

from rl_agents import QLearning, policy_value, solve

UP, RIGHT, DOWN, LEFT = range(4)


def random_values(env):
    return policy_value(env, np.full(env.model.rows.shape, 1 / env.model.n_actions))


def distance(env):
    """The fewest steps from the start to the end, by breadth-first search over `P`."""
    layer, seen = {int(env.initial_state_distrib.argmax())}, set()
    for steps in range(1, len(env.states)):
        seen |= layer
        outcomes = [x for state in layer for listed in env.P[state].values() for x in listed]
        if any(terminated for *_, terminated in outcomes):
            return steps
        layer = {state for _, state, _, _ in outcomes} - seen


def table(text):
    return np.array(text.split(), float)


def test_teleports_give_figure_3_2():
    env = make("TeleportGrid-v0")
    printed = table("""
         3.3  8.8  4.4  5.3  1.5    1.5  3.0  2.3  1.9  0.5    0.1  0.7  0.7  0.4 -0.4
        -1.0 -0.4 -0.4 -0.6 -1.2   -1.9 -1.3 -1.2 -1.4 -2.0""")
    assert random_values(env) == pytest.approx(printed, abs=0.05)
    assert env.continuing
    assert env.initial_state_distrib == pytest.approx(np.full(25, 1 / 25))


def test_teleports_give_figure_3_5():
    best = solve(make("TeleportGrid-v0"))
    printed = table("""
        22.0 24.4 22.0 19.4 17.5   19.8 22.0 19.8 17.8 16.0   17.8 19.8 17.8 16.0 14.4
        16.0 17.8 16.0 14.4 13.0   14.4 16.0 14.4 13.0 11.7""")
    assert best.values == pytest.approx(printed, abs=0.05)
    assert best.values[1] == pytest.approx(10 / (1 - 0.9**5))
    arrows = ["".join(np.array(list("NESW"))[row]) for row in best.optimal_actions]
    assert " ".join(arrows) == "E NESW W NESW W NE N NW W W" + " NE N NW NW NW" * 3


def test_a_shift_adds_a_constant_to_every_value():
    plain, shifted = (random_values(make("TeleportGrid-v0", reward_shift=c)) for c in (0, 2))
    assert shifted - plain == pytest.approx(np.full(25, 2 / (1 - 0.9)))


def test_every_escape_is_worth_the_same():
    env = make("EscapeMaze-v0")
    assert random_values(env)[~env.model.terminal] == pytest.approx(np.ones(46))


LIMIT = table("0 -14 -20 -22  -14 -18 -20 -20  -20 -20 -18 -14  -22 -20 -14 0")


def test_the_small_grid_gives_figure_4_1():
    env = make("SmallGrid-v0")
    transitions, rewards = env.model.to_dense()
    sweeps = [np.zeros(16)]
    for _ in range(10):
        sweeps.append((rewards.T + transitions @ sweeps[-1]).mean(axis=0))
    printed = {
        2: "0 -1.7 -2 -2  -1.7 -2 -2 -2",
        3: "0 -2.4 -2.9 -3  -2.4 -2.9 -3 -2.9",
        10: "0 -6.1 -8.4 -9  -6.1 -7.7 -8.4 -8.4",
    }
    for k, half in printed.items():
        assert sweeps[k] == pytest.approx([*table(half), *table(half)[::-1]], abs=0.051)
    assert random_values(env) == pytest.approx(LIMIT)
    q = rewards.T + transitions @ LIMIT
    assert (q[DOWN, 11], q[DOWN, 7]) == (-1, -15)
    nearest = [-min(row + column, 6 - row - column) for row, column in env.states]
    greedy = (transitions @ sweeps[3]).argmax(axis=0)
    assert solve(env).values == pytest.approx(nearest)
    assert policy_value(env, greedy) == pytest.approx(nearest)
    assert np.flatnonzero(env.initial_state_distrib).tolist() == list(range(1, 15))


@pytest.mark.parametrize("entrance", [False, True])
def test_the_extra_state_is_worth_minus_20_and_changes_no_other(entrance):
    env = make("SmallGridExtended-v0", entrance=entrance)
    assert [step_from(env, (4, 1), action)[0] for action in range(4)] == [13, 14, 17, 12]
    assert step_from(env, 13, DOWN)[0] == (17 if entrance else 13)
    values = random_values(env)
    assert [*values[:16], values[17]] == pytest.approx([*LIMIT, -20])


def test_the_episode_of_figure_7_4_pays_on_its_last_step():
    env = make("OpenGrid-v0")
    env.reset()
    steps = [env.step("URDL".index(move))[:3] for move in "RRURUURRRDDRDDLLU"]
    assert [step[1:] for step in steps] == [(0, False)] * 16 + [(1, True)]
    assert [env.states[steps[i][0]] for i in (6, 15, 16)] == [(1, 5), (5, 6), (4, 6)]


@pytest.mark.parametrize(
    ("scale", "n_open", "steps"),
    [
        (1, 47, 14),
        ((1, 2), 94, 22),
        (2, 188, 27),
        ((2, 4), 376, 43),
        (4, 752, 53),
        ((4, 8), 1504, 85),
        (8, 3008, 105),
        ((8, 16), 6016, 169),
    ],
)
def test_the_dyna_maze_at_each_scale(scale, n_open, steps):
    env = make("DynaMaze-v0", scale=scale)
    assert ((env.cells != "#").sum(), distance(env)) == (n_open, steps)
    start_value = solve(env).values @ env.initial_state_distrib
    assert start_value == pytest.approx(0.95 ** (steps - 1), abs=1e-6)


@pytest.mark.parametrize(
    ("env_id", "kwargs", "steps"),
    [
        ("OpenGrid-v0", {}, 5),
        ("GridWalker-v0", {}, 8),
        ("GridWalker-v0", {"size": (3, 5), "walls": [(0, 1), (1, 1), (1, 3), (2, 3)]}, 10),
        ("GridWorld-v0", {}, 11),
        ("FourRooms-v0", {"slip": 0}, 14),
        ("FourRooms-v0", {"slip": 0, "goal": (8, 8)}, 16),
    ],
)
def test_shortest_paths(env_id, kwargs, steps):
    assert distance(make(env_id, **kwargs)) == steps


def test_four_rooms():
    env = make("FourRooms-v0")
    assert ((env.cells != "#").sum(), env.gamma) == (104, 0.9)
    for row, column in env.hallways:
        around = env.cells[[row - 1, row + 1, row, row], [column, column, column - 1, column + 1]]
        assert (around == "#").tolist() in ([True, True, False, False], [False, False, True, True])
    chances = {env.states[s]: p for p, s, _, _ in env.P[env.states.index((2, 2))][UP]}
    assert chances == pytest.approx({(1, 2): 2 / 3, (2, 3): 1 / 9, (3, 2): 1 / 9, (2, 1): 1 / 9})


@pytest.mark.parametrize(("goal", "step"), [(1, 0), (0, -1), (10, -1)])
def test_the_line_walkers_values_in_each_reward_mode(goal, step):
    env = make("LineWalker-v0", goal_reward=goal, step_reward=step)
    d = np.arange(9, 0, -1)
    expected = goal * 0.9 ** (d - 1) + step * (1 - 0.9**d) / (1 - 0.9)
    assert solve(env).values[:9] == pytest.approx(expected)
    assert env.action_names == ("left", "right")
    assert step_from(env, 0, 0)[0] == 0


CHANGES = [("BlockingMaze-v0", 1000, 10, 16), ("ShortcutMaze-v0", 3000, 16, 10)]


@pytest.mark.parametrize(("env_id", "when", "before", "after"), CHANGES)
def test_the_clock_survives_a_plain_reset_and_not_a_seeded_one(env_id, when, before, after):
    env = make(env_id)
    assert distance(env) == before
    env.reset(seed=0)
    for _ in range(when - 1):
        env.step(DOWN)
        env.reset()
    assert (distance(env), env.has_changed) == (before, False)
    env.step(DOWN)
    env.reset()
    assert (distance(env), distance(copy.deepcopy(env)), env.has_changed) == (after, after, True)
    assert solve(env).values[env.s] == pytest.approx(0.95 ** (after - 1))
    env.reset(seed=0)
    assert distance(env) == before


@pytest.mark.parametrize("env_id", ["BlockingMaze-v0", "ShortcutMaze-v0"])
def test_each_step_follows_the_model_in_force(env_id):
    env = make(env_id, change_step=300, reward_shift=0.5, slip=0.1)
    rng = np.random.default_rng(0)
    for _ in range(600):
        env.reset(options={"state": (int(rng.integers(2, 5)), int(rng.choice([0, 8])))})
        action = int(rng.integers(4))
        listed = [outcome[1:] for outcome in env.P[env.s][action]]
        assert env.step(action)[:3] in listed


def test_an_agent_under_the_new_wall_can_leave_but_not_return():
    env = make("BlockingMaze-v0", change_step=1)
    assert step_from(env, (4, 8), UP)[0] == env.states.index((3, 8))
    assert [env.states[env.step(action)[0]] for action in (UP, DOWN)] == [(2, 8), (2, 8)]


def test_the_maze_changes_in_the_compiled_loop_too():
    envs = [make("BlockingMaze-v0"), make("BlockingMaze-v0")]
    envs[1].compiled_step = lambda: None
    agents = [QLearning(env, seed=0).learn(30_000) for env in envs]
    assert envs[0].compiled_step() is not None
    assert envs[0].has_changed
    assert envs[0].bookmark() == envs[1].bookmark()
    assert np.array_equal(agents[0].q_values, agents[1].q_values)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_the_picture_follows_the_change(mode):
    env = make("BlockingMaze-v0", change_step=1, render_mode=mode)
    env.reset(seed=0)
    first = env.render()
    env.step(DOWN)
    env.reset()
    later = env.render()
    if mode == "ansi":
        assert later.splitlines()[3] == ". # # # # # # # #"
    else:
        assert not np.array_equal(first[:400], later[:400])
    env.reset(seed=0)
    assert np.array_equal(env.render(), first)

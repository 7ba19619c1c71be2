"""Grids from the user's own maps."""

import re
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from envs.support import make, step_from

from rl_agents import solve

UP, RIGHT, DOWN, LEFT = range(4)
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1), (0, 0)]


def chances(env, state, action):
    total = Counter()
    for chance, landing, reward, terminated in env.P[state][action]:
        total[landing, float(reward), terminated] += chance
    return dict(total)


def walk(cells, cell, move, wind):
    """The documented rule, a cell at a time: where a step ends, and whether it bumped."""

    def on_map(row, column):
        return min(max(row, 0), len(cells) - 1), min(max(column, 0), len(cells[0]) - 1)

    row, column = cell[0] + move[0], cell[1] + move[1]
    bumped = any(move) and (cells[on_map(row, column)] == "#" or on_map(row, column) == cell)
    if cells[on_map(row, column)] == "#":
        row, column = cell
    for _ in range(abs(wind)):
        if cells[on_map(row - np.sign(wind), column)] != "#":
            row -= np.sign(wind)
    return on_map(row, column), bumped


@pytest.mark.parametrize("seed", range(12))
def test_random_maps_follow_the_rules_cell_by_cell(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice(list(".....##SGCM"), rng.integers(3, 7, 2))
    cells[0, :3] = list("SGM")
    wind, gusts = rng.integers(-2, 3, cells.shape[1]), (-1, 0, 2)
    pay = {"step_reward": -1, "bump_reward": -3, "goal_reward": 10, "rewards": {"m": -5}}
    env = make("GridWorld-v0", layout=cells, wind=wind, gusts=gusts, slip=0.2, n_actions=9, **pay)
    starts = np.flatnonzero(cells == "S").tolist()
    for state, action in np.argwhere(env.model.legal & ~env.model.terminal[:, None]).tolist():
        cell, (down, right), expected = env.states[state], MOVES[action], Counter()
        winds = [wind[cell[1]] + gust for gust in gusts] if wind[cell[1]] else [0]
        for chance, move in ((0.8, (down, right)), (0.1, (right, -down)), (0.1, (-right, down))):
            for push in winds:
                end, bumped = walk(cells, cell, move, push)
                reward = (-3 if bumped else -1) + {"G": 10, "M": -5}.get(cells[end], 0)
                results = [(env.states.index(end), reward, cells[end] == "G")]
                if cells[end] == "C":
                    results = [(start, -100, False) for start in starts]
                for result in results:
                    expected[result] += chance / len(winds) / len(results)
        assert chances(env, state, action) == pytest.approx(dict(expected))


def test_a_map_can_be_gymnasiums_frozen_lake():
    ours = make(
        "GridWorld-v0",
        layout=["SFFF", "FHFH", "FFFH", "HFFG"],
        rewards={"F": 0, "G": 1},
        terminals="GH",
        step_reward=0,
        slip=2 / 3,
    )
    theirs = make("FrozenLake-v1")
    for state, action in np.ndindex(16, 4):
        assert chances(ours, state, action) == pytest.approx(chances(theirs, state, 3 - action))


def test_a_cell_pays_whenever_a_step_ends_on_it():
    env = make("GridWorld-v0", layout="S.G", rewards={(0, 1): 5})
    assert [step_from(env, *pair)[1] for pair in ((0, RIGHT), (1, UP), (1, LEFT))] == [4, 4, -1]


def test_thick_walls_leave_the_values_finite():
    assert np.isfinite(solve(make("DynaMaze-v0", scale=3, step_reward=-1, gamma=1)).values).all()


def test_a_map_with_walls_and_no_goal_is_continuing():
    env = make("GridWorld-v0", layout=["S#", ".."], terminals="", random_start=True)
    assert env.continuing
    assert env.initial_state_distrib == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3])


def test_a_fall_by_wind_is_shown():
    env = make("GridWorld-v0", layout=[".C.", "S.G"], wind=(1, 0, 0), render_mode="ansi")
    step_from(env, (1, 0), RIGHT)
    assert env.render().splitlines()[:2] == [". X .", "@ . G"]


def test_labels_are_pairs_and_nothing_else_is_one():
    states = make("GridWorld-v0", layout=["S..", "..G"]).states
    assert list(states) == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]
    assert (states[-1], states[1:3]) == ((1, 2), ((0, 1), (0, 2)))
    assert states.index((np.int64(1), 1)) == 4
    assert not any(x in states for x in ((0, 3), (-1, 0), (0,), (0, 0, 0), 0, "ab", (0.5, 0)))


@pytest.mark.parametrize(
    ("env_id", "kwargs", "states"),
    [
        ("GridWorld-v0", {"layout": "S#.CG"}, {0, 2}),
        ("GridWorld-v0", {"layout": "S#.C.", "terminals": ""}, {0, 2, 4}),
        ("BlockingMaze-v0", {"layout": "S#..G", "later_layout": "S.#.G"}, {0, 3}),
    ],
)
def test_anywhere_is_never_a_wall_or_the_cliff(env_id, kwargs, states):
    env = make(env_id, **kwargs)
    assert {env.reset(seed=i, options={"anywhere": True})[0] for i in range(60)} == states


@pytest.mark.parametrize("env_id", ["OpenGrid-v0", "DynaMaze-v0", "EscapeMaze-v0", "FourRooms-v0"])
def test_a_maze_takes_a_map_with_symbols_of_its_own(env_id):
    env = make(env_id, layout="SMH", rewards={"M": -2, "H": 3}, terminals="H", slip=0)
    assert [step_from(env, state, RIGHT)[:3] for state in (0, 1)] == [(1, -2, False), (2, 3, True)]


def test_four_rooms_finds_the_hallways_of_any_map_and_moves_its_goal():
    assert make("FourRooms-v0").hallways == ((2, 5), (5, 1), (6, 8), (9, 5))
    env = make("FourRooms-v0", layout=["S#G", "...", ".#."], goal=(2, 2))
    assert (env.hallways, np.flatnonzero(env.cells == "G").tolist()) == (((1, 1),), [8])


def test_memory_is_proportional_to_the_transitions():
    rows = ["S" * 300, *["." * 300] * 298, "C" + "." * 298 + "G"]
    tracemalloc.start()
    try:
        env = make("GridWorld-v0", layout=rows)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200 * len(env.model.next_states)


@pytest.mark.parametrize(
    ("env_id", "kwargs", "message"),
    [
        ("GridWorld-v0", {"layout": "S.."}, "no G cell"),
        ("GridWorld-v0", {"layout": "G#", "random_start": True}, "no cell to start on"),
        ("GridWorld-v0", {"rewards": {"X": 1}}, "rewards names 'X'"),
        ("GridWorld-v0", {"rewards": {"C": 1}}, "rewards cannot use"),
        ("GridWorld-v0", {"rewards": {(9, 0): 1}}, "rewards: .* off the map"),
        ("GridWorld-v0", {"rewards": {(0, 0): np.nan}}, "rewards"),
        ("GridWorld-v0", {"rewards": [1]}, "rewards must be a dict"),
        ("GridWorld-v0", {"teleports": {(0, 0): ((1, 1), 1)}}, "teleports: .* is a wall"),
        ("GridWorld-v0", {"teleports": {(0, 0): (0, 1)}}, "teleports"),
        ("GridWorld-v0", {"passages": {((0, 0), 4): (0, 1)}}, "action in passages"),
        ("SmallGrid-v0", {"goal_reward": 5}, "goal_reward is paid on a G"),
        ("DynaMaze-v0", {"layout": "S.T", "goal_reward": 1}, "goal_reward is paid on a G"),
        ("GridWorld-v0", {"gusts": (-1, 0, 1)}, "gusts .* pass wind="),
        ("GridWalker-v0", {"layout": "S.G"}, "takes no layout"),
        ("GridWorld-v0", {"slip": 1.1}, "slip"),
        ("GridWorld-v0", {"slip_to": "back"}, "slip_to"),
        ("GridWorld-v0", {"wind": [10**30] * 7}, "wind"),
        ("GridWorld-v0", {"terminals": None}, "terminals"),
        ("GridWalker-v0", {"size": 1500, "slip": 0.1, "n_actions": 9}, "limit"),
        ("GridWalker-v0", {"size": 10**9}, "size.* limit"),
        ("GridWalker-v0", {"size": 1}, "size"),
        ("GridWalker-v0", {"walls": [(0, 0)]}, "walls"),
        ("LineWalker-v0", {"n_cells": 1}, "n_cells"),
        ("DynaMaze-v0", {"scale": 0}, "scale"),
        ("DynaMaze-v0", {"scale": 1000}, "scale.* limit"),
        ("FourRooms-v0", {"goal": (0, 5)}, "goal: .* is a wall"),
        ("FourRooms-v0", {"goal": (0, 0)}, "goal: .* is the start"),
        ("BlockingMaze-v0", {"later_layout": "S.G"}, "later_layout"),
        ("BlockingMaze-v0", {"later_layout": "S?G"}, "later_layout: .*column 1"),
        ("BlockingMaze-v0", {"change_step": -1}, "change_step"),
    ],
)
def test_bad_arguments_are_explained(env_id, kwargs, message):
    with pytest.raises((TypeError, ValueError)) as caught:
        make(env_id, **kwargs)
    # Gymnasium appends all the arguments to a TypeError.
    assert re.search(message, str(caught.value).split(" was raised from")[0])

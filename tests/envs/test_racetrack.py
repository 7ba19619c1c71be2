"""The racetracks."""

import pytest
from envs.support import make, step_from

from rl_agents import solve


def action(up, right):
    return 3 * (up + 1) + (right + 1)


def landings(env, car, up, right):
    return {env.states[s]: p for p, s, _, _ in env.P[env.states.index(car)][action(up, right)]}


@pytest.mark.parametrize(
    ("name", "n_cells", "n_racing", "noisy", "calm", "best"),
    [
        ("Left", 298, 2360, 11.69, 10.40, 10),
        ("Right", 515, 7793, 8.90, 8.50, 8),
        ("Unbounded", 236, 9323, 13.32, 10, 10),
    ],
)
def test_sizes_and_optimal_steps(name, n_cells, n_racing, noisy, calm, best):
    env, quiet = make(f"Racetrack{name}-v0"), make(f"Racetrack{name}-v0", noise=0)
    assert ((env.cells != "#").sum(), (~env.model.terminal).sum()) == (n_cells, n_racing)
    assert list(env.states) == list(quiet.states)
    starts = env.initial_state_distrib > 0
    assert -solve(env).values[starts].mean() == pytest.approx(noisy, abs=0.005)
    steps = -solve(quiet).values[starts]
    assert (steps.mean(), steps.min()) == pytest.approx((calm, best), abs=0.005)


def test_the_left_track_without_a_speed_limit():
    env = make("RacetrackLeft-v0", max_speed=None, reverse=True)
    assert (~env.model.terminal).sum() == 12_906


def test_crossing_the_finish_line_is_enough():
    env = make("RacetrackLeft-v0", layout="S......F")
    observation, *result = step_from(env, (0, 6, 0, 3), action(0, 0))[:3]
    assert (env.states[observation], *result) == ((0, 7, 0, 0), -1, True)


def test_a_car_cannot_jump_a_wall_and_a_crash_does_not_end_the_episode():
    env = make("RacetrackLeft-v0", layout=[".......F", "S...#..F", "S......F"], render_mode="ansi")
    assert landings(env, (1, 3, 0, 2), 0, 1) == {(1, 0, 0, 0): 0.5, (2, 0, 0, 0): 0.5}
    assert step_from(env, (1, 3, 0, 2), action(0, 1))[1:3] == (-1, False)
    assert "* X" in env.render()
    assert "after a crash" in env.render()


def test_noise_cancels_both_increments():
    expected = {(28, 5, 2, 1): 0.9, (29, 4, 1, 0): 0.1}
    assert landings(make("RacetrackLeft-v0"), (30, 4, 1, 0), 1, 1) == pytest.approx(expected)


def test_only_a_car_that_may_reverse_can_stop():
    for reverse, car in ((False, (29, 4, 1, 0)), (True, (30, 4, 0, 0))):
        env = make("RacetrackLeft-v0", noise=0, reverse=reverse, max_speed=1)
        assert landings(env, (30, 4, 1, 0), -1, 0) == {car: 1}


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"layout": "F..S"}, "reverse=True"),
        ({"layout": "S..G"}, "row 0, column 3: 'G'"),
        ({"layout": "S..."}, "no F cell"),
        ({"max_speed": 0}, "max_speed"),
        ({"noise": 2}, "noise"),
    ],
)
def test_bad_arguments_are_explained(kwargs, message):
    with pytest.raises(ValueError, match=message):
        make("RacetrackLeft-v0", **kwargs)


def test_too_many_states_are_refused(monkeypatch):
    monkeypatch.setattr("rl_envs.problems.racetrack.MAX_STATES", 2000)
    with pytest.raises(ValueError, match="limit of 2,000 states"):
        make("RacetrackLeft-v0")

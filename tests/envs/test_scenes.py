"""What the pictures and the text show."""

import numpy as np
import pytest
from envs.support import make, play

from rl_envs import FiniteEnv
from rl_envs.render.canvas import Canvas
from rl_envs.render.palette import AGENT, RED


def shown(env_id, mode, actions, state=None, **kwargs):
    env = make(env_id, render_mode=mode, **kwargs)
    env.reset(seed=0, options=None if state is None else {"state": state})
    for action in actions:
        env.step(action)
    return env.render()


def centre_of(colour, picture):
    """The mean (x, y) of the pixels of this colour."""
    return np.argwhere((picture == colour).all(axis=2)).mean(axis=0)[::-1]


def test_shapes_are_anti_aliased_and_have_their_true_area():
    canvas = Canvas(np.zeros((50, 61, 3), np.uint8))
    canvas.disc((30.25, 25), 15, (255, 255, 255))
    assert len(np.unique(canvas.pixels)) > 8
    assert canvas.pixels[..., 0].sum() / 255 == pytest.approx(np.pi * 15**2, rel=0.02)


def test_grid_text_has_the_trail_and_the_wind():
    text = shown("WindyGrid-v0", "ansi", [1, 1], layout=["....", "S..G"], wind=(0, 1, 0, 0))
    assert text.splitlines() == [
        ". . @ .",
        "S * . G",
        "0 1 0 0  upward wind",
        "step 2   action right   reward -1   return -2",
    ]


def test_the_agent_is_drawn_in_its_cell():
    origin, right, below = (
        centre_of(AGENT, shown("WindyGrid-v0", "rgb_array", [], cell))
        for cell in ((0, 0), (0, 2), (1, 0))
    )
    side = below[1] - origin[1]
    assert side > 0
    assert [*right - origin, below[0] - origin[0]] == pytest.approx([2 * side, 0, 0], abs=0.5)


def test_the_trail_stops_short_of_a_cells_reward():
    """Up into A and on to A': the picture of A and its +10 shows nothing of the walk."""
    in_a = centre_of(AGENT, shown("TeleportGrid-v0", "rgb_array", [], (0, 1)))
    side = centre_of(AGENT, shown("TeleportGrid-v0", "rgb_array", [], (1, 1)))[1] - in_a[1]
    x, y = in_a.round().astype(int)
    label = shown("TeleportGrid-v0", "rgb_array", [0, 0], (1, 1))[y : y + int(0.43 * side), x]
    assert (label[:, 0] <= label[:, 2]).all()  # the trail is orange, the cell and its ink blue


@pytest.mark.parametrize(("actions", "fell"), [([1], True), ([0, 1, 2], True), ([0, 2], False)])
def test_a_fall_differs_from_a_walk_to_the_start(actions, fell):
    assert ("fell off the cliff" in shown("BookCliffWalking-v0", "ansi", actions)) == fell
    assert (shown("BookCliffWalking-v0", "rgb_array", actions) == RED).all(axis=2).any() == fell


def test_the_return_covers_more_steps_than_the_trail_keeps():
    assert shown("WindyGrid-v0", "ansi", [3] * 12_345).endswith("return -12345\n")


def test_a_state_or_a_mode_set_by_hand_is_shown():
    env = make("BookCliffWalking-v0")
    env.reset()
    env.render_mode = "ansi"
    env.render()
    env.s = 1
    assert env.render().startswith(". @ .")


def test_car_lots_show_the_move_that_was_made_and_the_days_trade():
    busy = {"request_rates": (0, 200), "return_rates": (200, 0), "max_cars": 4, "parking_limit": 2}
    assert shown("CarRentalModified-v0", "ansi", [10], (2, 1), **busy).splitlines() == [
        "site 1 [##|##] 4 cars: 0 at dawn, 0 rented, 4 returned",
        "site 2 [..|..] 0 cars: 3 at dawn, 3 rented, 0 returned, fee paid",
        "moved 2 cars from site 1 to site 2",
        "step 1   action +5   reward 24   return 24",
    ]


def test_the_car_is_drawn_on_the_hill():
    left, valley, top = (
        centre_of(AGENT, shown("BookMountainCar-v0", "rgb_array", [], (position, 0)))
        for position in (-1.1, -0.52, 0.45)
    )
    assert left[0] < valley[0] < top[0]
    assert top[1] < left[1] < valley[1]
    assert "<@" in shown("BookMountainCar-v0", "ansi", [0])


@pytest.mark.parametrize("n_states", [2, 7, 12, 13, 500])
def test_a_ring_of_states_shows_where_it_is(n_states):
    ring = np.roll(np.eye(n_states), 1, axis=1)
    env = FiniteEnv.from_arrays([ring], np.ones((n_states, 1)), 0.9, render_mode="rgb_array")
    env.reset(options={"state": 0})
    before = centre_of(AGENT, env.render())
    env.step(0)
    assert np.abs(centre_of(AGENT, env.render()) - before).max() > 5
    env.render_mode = "ansi"
    assert "[1]" in env.render()
    assert "0 -> 1" in env.render()


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        ("WindyGrid-v0", {"layout": "SG", "wind": (99, -99)}),
        ("WindyGrid-v0", {"layout": "S" + "." * 2000 + "G", "wind": [1] * 2002}),
        ("BookCliffWalking-v0", {"layout": ["S", *"." * 2000, "C", "G"]}),
        ("BookCliffWalking-v0", {"layout": ["SC" * 45, *["." * 90] * 60, "G" * 90]}),
        ("GridWorld-v0", {"layout": "SG", "teleports": {(0, 0): ((0, 0), 1)}, "slip": 1}),
        ("DynaMaze-v0", {"scale": (8, 16)}),
        ("RacetrackUnbounded-v0", {"layout": "SF"}),
        ("RacetrackLeft-v0", {"layout": "S" + "." * 1500 + "F"}),
        ("RodManeuvering-v0", {"obstacles": [], "length": 0.01}),
        ("CarRentalModified-v0", {"max_cars": 1, "max_move": 0, "parking_limit": 0}),
        ("CarRentalModified-v0", {"max_cars": 30, "request_rates": (99, 0)}),
        ("BookMountainCar-v0", {"position_range": (-99, 99)}),
        ("BookMountainCar-v0", {"position_range": (-0.6, -0.39), "gravity": 0}),
    ],
)
def test_odd_sizes_fit_a_screen(env_id, kwargs):
    env = make(env_id, render_mode="rgb_array", **kwargs)
    env.reset(seed=0)
    for seed in range(6):
        play(env, 1, seed)
        assert max(env.render().shape) <= 1000
    env.render_mode = "ansi"
    assert len(env.render()) < 5000

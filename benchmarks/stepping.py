"""Making and stepping envs through their public APIs, beside the peers' twins."""

import copy
from collections.abc import Iterator
from functools import partial

import gymnasium as gym
import numpy as np
import pettingzoo

import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row, with_peak

gym.register_envs(rl_envs)

TWINS = {
    "BookCliffWalking-v0": "CliffWalking-v1",
    "BookBlackjack-v0": "Blackjack-v1",
    "BookMountainCar-v0": "MountainCar-v0",
    "PoleBalancing-v0": "CartPole-v1",
}


def rows() -> Iterator[Row]:
    for ours, theirs in TWINS.items():
        yield rate_row(f"`step` of {ours}", step_rate(ours), theirs, step_rate(theirs), 4)
    yield from _tic_tac_toe()
    yield from _large_map()


def step_rate(env_id: str, n_steps: int = 30_000) -> float:
    """Random actions, and the resets that they lead to."""
    env = gym.make(env_id)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=n_steps).tolist()

    def run() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return n_steps / best_seconds(run)


def _tic_tac_toe() -> Iterator[Row]:
    ours, theirs = (pettingzoo.make("aec", i) for i in ("TicTacToe-v0", "classic/tictactoe-v3"))
    yield rate_row("Tic-tac-toe moves, AEC", move_rate(ours), "PettingZoo", move_rate(theirs), 4)
    yield rate_row("Deep copies of it", _copy_rate(ours), "PettingZoo", _copy_rate(theirs))


def move_rate(env: pettingzoo.AECEnv, n_games: int = 1000) -> float:
    """PettingZoo's usual loop. Each game takes the squares in an order of its own."""
    orders = np.random.default_rng(0).random((n_games, 9)).argsort().tolist()

    def run() -> int:
        n_moves = 0
        for order in orders:
            env.reset()
            squares = iter(order)
            for _ in env.agent_iter():
                _, _, terminated, _, _ = env.last()
                env.step(None if terminated else next(squares))
                n_moves += not terminated
        return n_moves

    return run() / best_seconds(run)


def _copy_rate(env: pettingzoo.AECEnv, n_copies: int = 300) -> float:
    env.reset()
    env.step(4)
    return n_copies / best_seconds(lambda: [copy.deepcopy(env) for _ in range(n_copies)])


def _large_map() -> Iterator[Row]:
    """A cost in proportion to the outcomes gives ratios of 1."""
    (small_seconds, small_peak, few), (seconds, peak, many) = map(_map_cost, (500, 1000))
    ours, small = f"{seconds:.2f} s in all", f"500 x 500, {small_seconds:.2f} s"
    ratio = (small_seconds / few) / (seconds / many)
    yield Row("Making a 1000 x 1000 map, per outcome", ours, small, ratio, None)
    ours = f"{peak / many:.0f} bytes, {peak / 1e6:.0f} MB in all"
    small = f"500 x 500, {small_peak / few:.0f} bytes"
    yield Row("Its peak memory, per outcome", ours, small, (small_peak / few) / (peak / many), None)


def _map_cost(side: int) -> tuple[float, int, int]:
    """Seconds, peak bytes and the number of outcomes, for an open square."""
    layout = ["S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, ".")]
    make = partial(gym.make, "GridWorld-v0", layout=layout)
    seconds = best_seconds(make, repeats=2)
    n_outcomes, peak = with_peak(lambda: len(make().unwrapped.model.next_states))
    return seconds, peak, n_outcomes

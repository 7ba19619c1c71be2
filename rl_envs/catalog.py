"""The table of problems. Registration, the docs and the contract tests all read it."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym


class Entry(NamedTuple):
    """One registered id.

    `entry_point` is relative to `rl_envs.problems`. `answer` is what is known of the solution, in
    one short sentence.
    """

    id: str
    place: str
    title: str
    entry_point: str
    kwargs: Mapping[str, Any] = {}
    answer: str = ""
    max_episode_steps: int | None = None


# fmt: off
_ENTRIES = (
    Entry("TicTacToe-v0", "Section 1.5", "Tic-tac-toe", "tic_tac_toe:TicTacToe",
          answer="The best play beats a random opponent 191 times in 192; perfect play draws."),
    Entry("TenArmedBandit-v0", "Section 2.3", "10-armed testbed", "bandits:TenArmedBandit",
          answer="Over many tasks, the best arm pays 1.539 on average."),
    Entry("NonstationaryBandit-v0", "Exercise 2.5", "Nonstationary testbed",
          "bandits:NonstationaryBandit",
          answer="After t pulls the best arm pays 0.01539 sqrt(t) on average."),
    Entry("AssociativeBandit-v0", "Exercise 2.10", "Associative search",
          "bandits:AssociativeBandit",
          answer="The best mean reward is 0.55 if the case is observed, and 0.5 if it is hidden."),
    Entry("RecyclingRobot-v0", "Example 3.3", "Recycling robot", "finite_mdps:RecyclingRobot",
          answer="Search when high and recharge when low, for values of 16.949 and 15.254."),
    Entry("PoleBalancing-v0", "Example 3.4", "Pole-balancing", "pole:PoleBalancing",
          answer="The pole can be kept up for ever; random pushes drop it in about 22 steps."),
    Entry("TeleportGrid-v0", "Example 3.5", "Gridworld with teleports", "small_grids:TeleportGrid",
          answer="The optimal value of A is 24.419; under random moves it is 8.8."),
    Entry("Golf-v0", "Example 3.6", "Golf", "finite_mdps:Golf",
          answer="From the tee, putting takes 6 strokes, and two drives and a putt take 3."),
    Entry("TwoLoop-v0", "Exercise 3.22", "Two loops", "finite_mdps:TwoLoop",
          answer="Left is best if gamma is under 0.5, and right if it is over."),
    Entry("EscapeMaze-v0", "Exercise 3.7", "Escape maze", "mazes:EscapeMaze",
          answer="Every policy that gets out is worth 1, however slow it is."),
    Entry("SmallGrid-v0", "Example 4.1", "4 x 4 gridworld", "small_grids:SmallGrid",
          answer="Under random moves the cells are worth -14, -18, -20 or -22."),
    Entry("SmallGridExtended-v0", "Exercise 4.2", "4 x 4 gridworld with one more state",
          "small_grids:SmallGridExtended",
          answer="Under random moves the new state is worth -20, with or without an entrance."),
    Entry("CarRental-v0", "Example 4.2", "Jack's car rental", "car_rental:CarRental",
          answer="The optimal value is 421.414 with no cars and 636.990 with both sites full."),
    Entry("CarRentalModified-v0", "Exercise 4.7", "Car rental with a free move and parking fees",
          "car_rental:CarRental", {"free_moves": 1, "parking_fee": 4.0},
          answer="The optimal value is 429.946 with no cars and 603.537 with both sites full."),
    Entry("Gambler-v0", "Example 4.3", "Gambler's problem", "gambler:Gambler",
          answer="The best chance of winning is 0.16 from 25, 0.4 from 50 and 0.64 from 75."),
    Entry("BookBlackjack-v0", "Example 5.1", "Blackjack", "blackjack:Blackjack",
          answer="A deal is worth -0.04311 at best, and -0.35011 if you stick only on 20 or 21."),
    Entry("BookBlackjackFixedStart-v0", "Example 5.4", "Blackjack from one state",
          "blackjack:Blackjack", {"start": (13, 2, True)},
          answer="Sticking only on 20 or 21 is worth -0.277204."),
    Entry("OneStateLoop-v0", "Exercise 5.5", "One-state loop", "estimation:OneStateLoop",
          answer="The value is 1 / (1 - p_stay), or 10."),
    Entry("InfiniteVariance-v0", "Example 5.5", "Infinite variance", "estimation:InfiniteVariance",
          answer="Always going left is worth 1."),
    Entry("RacetrackLeft-v0", "Exercise 5.12", "Racetrack, left", "racetrack:Racetrack",
          answer="An optimal policy takes 11.69 steps on average, or 10.40 without noise."),
    Entry("RacetrackRight-v0", "Exercise 5.12", "Racetrack, right", "racetrack:RightRacetrack",
          answer="An optimal policy takes 8.90 steps on average, or 8.50 without noise."),
    Entry("DrivingHome-v0", "Example 6.1", "Driving home", "chains:DrivingHome",
          answer="The times to go are 43, 38, 23, 13 and 3 minutes."),
    Entry("RandomWalk5-v0", "Example 6.2", "Five-state random walk", "random_walk:RandomWalk",
          answer="The values of A to E are 1/6 to 5/6."),
    Entry("YouAreThePredictor-v0", "Example 6.4", "You are the predictor",
          "estimation:YouAreThePredictor",
          answer="Both states are worth 3/4, though batch Monte Carlo gives A a value of 0."),
    Entry("WindyGrid-v0", "Example 6.5", "Windy gridworld", "windy_grid:WindyGrid",
          answer="The shortest path takes 15 steps."),
    Entry("WindyGridKings-v0", "Exercise 6.9", "Windy gridworld with king's moves",
          "windy_grid:WindyGrid", {"n_actions": 8},
          answer="The shortest path takes 7 steps."),
    Entry("WindyGridKingsStay-v0", "Exercise 6.9", "Windy gridworld with king's moves and stay",
          "windy_grid:WindyGrid", {"n_actions": 9},
          answer="The shortest path takes 7 steps: staying does not help."),
    Entry("WindyGridKingsStochastic-v0", "Exercise 6.10", "Windy gridworld with stochastic wind",
          "windy_grid:WindyGrid", {"n_actions": 8, "gusts": (-1, 0, 1)},
          answer="An optimal policy takes 10.965 steps on average."),
    Entry("BookCliffWalking-v0", "Example 6.6", "Cliff walking", "cliff:CliffWalking",
          answer="The optimal return is -13, along the edge; the top row gives -17."),
    Entry("MaximizationBias-v0", "Example 6.7", "Maximization bias", "estimation:MaximizationBias",
          answer="Right is worth 0, and left -0.1."),
    Entry("RandomWalk19-v0", "Example 7.1", "19-state random walk", "random_walk:RandomWalk",
          {"n_states": 19, "left_reward": -1.0},
          answer="State i is worth (i - 10) / 10."),
    Entry("OpenGrid-v0", "Figure 7.4", "Open grid", "mazes:OpenGrid",
          answer="The shortest path takes 5 steps."),
    Entry("DynaMaze-v0", "Example 8.1", "Dyna maze", "mazes:DynaMaze",
          answer="The shortest path takes 14 steps, so the start is worth 0.5133."),
    Entry("BlockingMaze-v0", "Example 8.2", "Blocking maze", "changing_mazes:BlockingMaze",
          answer="The shortest path takes 10 steps at first, and 16 after the change."),
    Entry("ShortcutMaze-v0", "Example 8.3", "Shortcut maze", "changing_mazes:ShortcutMaze",
          answer="The shortest path takes 16 steps at first, and 10 after the change."),
    Entry("RodManeuvering-v0", "Example 8.5", "Rod maneuvering", "rod:RodManeuvering",
          answer="The shortest solution takes 62 moves."),
    Entry("BranchingState-v0", "Section 8.5", "Expected and sample updates",
          "branching:BranchingState",
          answer="After t sample updates the RMS error is sqrt((b - 1) / (b t))."),
    Entry("RandomMDP-v0", "Section 8.6", "Random branching tasks", "branching:RandomMDP",
          answer="Over many tasks, the optimal start value averages about 3.3."),
    Entry("RacetrackUnbounded-v0", "Example 8.6", "Racetrack with no speed limit",
          "racetrack:UnboundedRacetrack",
          answer="An optimal policy takes 13.32 steps on average, or 10 without noise."),
    Entry("RandomWalk1000-v0", "Example 9.1", "1000-state random walk", "random_walk:RandomWalk",
          {"n_states": 1000, "max_jump": 100, "left_reward": -1.0},
          answer="The values rise almost in a line, from -0.922 to 0.922."),
    Entry("SquareWave-v0", "Example 9.3", "Square wave", "square_wave:SquareWave",
          answer="The value is 1 from x = 0.3 to 0.7, and 0 elsewhere."),
    Entry("InterestChain-v0", "Example 9.4", "Interest and emphasis", "chains:InterestChain",
          answer="The values are 4, 3, 2, 1; the first weight is 3.5, or 4 with emphasis."),
    Entry("BookMountainCar-v0", "Example 10.1", "Mountain car", "mountain_car:MountainCar",
          answer="Full throttle alone never arrives; pushing the way the car moves does."),
    Entry("AccessControl-v0", "Example 10.2", "Access-control queue",
          "access_control:AccessControl",
          answer="The best average reward is 2.7476, and always accepting earns 2.1814."),
    Entry("TwoStateRing-v0", "Exercise 10.6", "Two-state ring", "chains:Ring",
          answer="The average reward is 1/2, and the differential values are 1/4 and -1/4."),
    Entry("ThreeStateRing-v0", "Exercise 10.7", "Three-state ring", "chains:Ring",
          {"rewards": (0, 0, 1)},
          answer="The average reward is 1/3, and the differential values are -1/3, 0 and 1/3."),
    Entry("WTo2W-v0", "Section 11.2", "From w to 2w", "counterexamples:WTo2W", max_episode_steps=1,
          answer="Each TD(0) update multiplies w by 1 + alpha (2 gamma - 1)."),
    Entry("Baird-v0", "Section 11.2", "Baird's counterexample", "counterexamples:Baird",
          answer="Every value is 0, yet off-policy semi-gradient TD diverges."),
    Entry("TsitsiklisVanRoy-v0", "Example 11.1", "Tsitsiklis and Van Roy's counterexample",
          "counterexamples:TsitsiklisVanRoy",
          answer="Each least-squares sweep multiplies w by gamma (6 - 4 p_end) / 5."),
    Entry("ASplit-v0", "Example 11.2", "A-split", "counterexamples:ASplit",
          answer="The values are 1/2, 1, 0, but the least TD error is at 1/2, 3/4, 1/4."),
    Entry("APresplit-v0", "Example 11.3", "A-presplit", "counterexamples:APresplit",
          answer="TD finds weights 1/2, 1, 0, but the least Bellman error is at 1/2, 3/4, 1/4."),
    Entry("UnlearnableValueError-v0", "Section 11.6", "The value error is not learnable",
          "counterexamples:UnlearnableValueError",
          answer="At w = 1, the best in both processes, the value errors are 0 and 1."),
    Entry("UnlearnableBellmanError-v0", "Example 11.4", "The Bellman error is not learnable",
          "counterexamples:UnlearnableBellmanError",
          answer="At w = 0 the two processes have Bellman errors of 0 and 2/3."),
    Entry("PuddleWorld-v0", "Figure 12.14", "Puddle world", "puddle_world:PuddleWorld",
          answer="A step costs 1 on dry ground and 41 in mid-puddle, so the best paths go round."),
    Entry("ShortCorridor-v0", "Example 13.1", "Short corridor with switched actions",
          "short_corridor:ShortCorridor", max_episode_steps=1000,
          answer="Going right with probability 0.586 is best, and is worth -11.657."),
    Entry("TrialConditioning-v0", "Section 14.2.2", "Conditioning, trial by trial",
          "conditioning:TrialConditioning",
          answer="Once A predicts the US, it blocks X from gaining any strength."),
    Entry("RealTimeConditioning-v0", "Section 14.2.3", "Conditioning in real time",
          "conditioning:RealTimeConditioning",
          answer="The ideal prediction rises from 0.48 at the onset to 1 just before the US."),
    Entry("RatMaze-v0", "Section 14.6", "Rat's maze", "rat_maze:RatMaze",
          answer="From S1, left is worth 4 and right 3."),
    Entry("CueReward-v0", "Section 15.6", "Cue and reward", "chains:CueReward",
          answer="Every state is worth 1, so after learning the only TD error is at the cue."),
    Entry("FourRooms-v0", "Section 17.2", "Four rooms", "mazes:FourRooms",
          answer="Without slips the shortest path takes 14 steps."),
    Entry("LineWalker-v0", "Not in the book", "Walker on a line", "walkers:LineWalker",
          answer="A cell d steps from the goal is worth gamma to the power d - 1."),
    Entry("GridWalker-v0", "Not in the book", "Walker on a grid", "walkers:GridWalker",
          answer="The shortest path takes 8 steps."),
    Entry("GridWorld-v0", "Not in the book", "Your own gridworld", "gridworld:GridWorld",
          answer="On the default map the shortest path takes 11 steps."),
)
# fmt: on

CATALOG: Mapping[str, Entry] = {entry.id: entry for entry in _ENTRIES}


def register_all() -> None:
    """Register every id. A problem's module is imported only when it is made."""
    for entry in CATALOG.values():
        gym.register(
            entry.id,
            f"rl_envs.problems.{entry.entry_point}",
            vector_entry_point=f"rl_envs.vector:{entry.id}",
            max_episode_steps=entry.max_episode_steps,
            # The checker is for an env's author, and would add a fifth to every step.
            disable_env_checker=True,
            kwargs=dict(entry.kwargs),
        )


def register_games() -> None:
    """Register the two-player form of tic-tac-toe with PettingZoo."""
    # Importing PettingZoo picks an audio driver that would silence the user's own pygame program.
    audio_driver = os.environ.get("SDL_AUDIODRIVER")
    import pettingzoo

    os.environ.pop("SDL_AUDIODRIVER", None)
    if audio_driver is not None:
        os.environ["SDL_AUDIODRIVER"] = audio_driver
    pettingzoo.register("aec", "TicTacToe-v0", "rl_envs.problems.tic_tac_toe_aec:TicTacToeAEC")

"""Every agent with a table, against Q-learning: small, large, and by the standard way."""

from collections.abc import Iterator

from benchmarks.rates import LARGE, SMALL, Timed, against_q_learning, problem, standard_way
from benchmarks.timing import Row
from rl_agents import UCB, EpsilonGreedy

_GREEDY = {"target_policy": EpsilonGreedy(0)}
_SEARCH = {"n_simulations": 10, "max_depth": 10}

LINEAR = [  # these also take features
    *map(Timed, ("MonteCarloPrediction", "MonteCarloControl", "TDPrediction")),
    *map(Timed, ("Sarsa", "ExpectedSarsa", "DoubleQLearning")),
    Timed("TreeBackup", _GREEDY),
    Timed("QSigma", _GREEDY),
    *map(Timed, ("TDC", "EmphaticTD", "TruncatedTDLambda", "ForwardSarsaLambda")),
    *map(Timed, ("Reinforce", "ActorCritic", "AllActionsGradient")),
    Timed("ActorCritic", {"trace_decay": 0.9}),
    # At lambda 0.9 a step reaches the states of the last 200 steps; in the online return, all.
    *(
        Timed(name, target=None)
        for name in (
            *("TDLambda", "SarsaLambda", "TrueOnlineSarsaLambda", "GQLambda"),
            *("OfflineLambdaReturn", "OnlineLambdaReturn", "DutchMonteCarlo"),
        )
    ),
]
_ON_CLIFFS = [
    *LINEAR,
    Timed("MonteCarloControl", {"exploring_starts": True}),
    Timed("MonteCarloControl", _GREEDY),
    Timed("TDPrediction", {"n_steps": 8}),
    Timed("Sarsa", {"n_steps": 8}),
    Timed("Sarsa", {"n_steps": 4} | _GREEDY),
    Timed("Reinforce", {"baseline": True}),
    *map(Timed, ("DoubleSarsa", "DoubleExpectedSarsa", "BatchTD", "GTD2")),
    *(
        Timed(name, target=None)
        for name in (
            *("TrueOnlineTDLambda", "ExpectedSarsaLambda", "WatkinsQLambda", "TreeBackupLambda"),
            *("GTDLambda", "HTDLambda"),
            # A planner's step is many updates, which planning.py counts.
            *("DynaQ", "PrioritizedSweeping"),
        )
    ),
]
_ON_BANDITS = [
    Timed("Bandit"),
    Timed("Bandit", {"behaviour_policy": UCB(2)}),
    Timed("GradientBandit"),
]
_WITH_MODELS = [
    Timed("ResidualGradient"),
    *(Timed(name, target=None) for name in ("QPlanning", "RTDP", "HeuristicSearch")),
    *(Timed(name, _SEARCH, None) for name in ("Rollout", "MCTS")),
    Timed("OptionLearning", {"options": [0, 1, 2, 3]}, None),
]
_ARMS = problem("10 arms", "TenArmedBandit-v0")
_MANY_ARMS = problem("1000 arms", "TenArmedBandit-v0", n_arms=1000)
_WALK = problem("19-state walk", "RandomWalk19-v0")
_LONG_WALK = problem("1000-state walk", "RandomWalk1000-v0")
_QUEUE = problem("access control", "AccessControl-v0", gamma=1)
_RENTAL = problem("car rental", "CarRental-v0")


def rows() -> Iterator[Row]:
    for entries, small, large in (
        (_ON_BANDITS, _ARMS, _MANY_ARMS),
        (_ON_CLIFFS + _WITH_MODELS, SMALL, LARGE),
        ([Timed("LSTD", target=None)], _WALK, _LONG_WALK),  # quadratic in the states
    ):
        problems = small, large, standard_way(small)
        yield from (against_q_learning(timed, on) for timed in entries for on in problems)
    yield against_q_learning(Timed("Sarsa", {"average_reward_rate": 0.01}), _QUEUE)
    yield against_q_learning(Timed("QLearning", {"afterstates": True}), _RENTAL)

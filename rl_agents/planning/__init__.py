"""Planning, with a model that is learned or given, and learning over options."""

from rl_agents.planning.dyna_q import DynaQ
from rl_agents.planning.heuristic_search import HeuristicSearch
from rl_agents.planning.mcts import MCTS
from rl_agents.planning.option_learning import OptionLearning
from rl_agents.planning.prioritized_sweeping import PrioritizedSweeping
from rl_agents.planning.q_planning import QPlanning
from rl_agents.planning.rollout import Rollout
from rl_agents.planning.rtdp import RTDP

__all__ = [
    "MCTS",
    "RTDP",
    "DynaQ",
    "HeuristicSearch",
    "OptionLearning",
    "PrioritizedSweeping",
    "QPlanning",
    "Rollout",
]

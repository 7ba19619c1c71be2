"""Planning, with a model that is learned or given."""

from rl_agents.planning.dyna_q import DynaQ
from rl_agents.planning.prioritized_sweeping import PrioritizedSweeping

__all__ = ["DynaQ", "PrioritizedSweeping"]

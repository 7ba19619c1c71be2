"""Feature constructions for linear methods (Section 9.5)."""

from rl_agents.features.matrix import FeatureMatrix
from rl_agents.features.tiles import TileCoding

__all__ = ["FeatureMatrix", "TileCoding"]

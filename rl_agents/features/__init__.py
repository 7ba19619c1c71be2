"""Feature constructions for linear methods (Section 9.5)."""

from rl_agents.features.aggregation import StateAggregation
from rl_agents.features.bases import Fourier, Polynomial
from rl_agents.features.coarse import CoarseCoding
from rl_agents.features.function import FeatureFunction
from rl_agents.features.identity import Identity
from rl_agents.features.matrix import FeatureMatrix
from rl_agents.features.radial import RadialBasis
from rl_agents.features.tiles import TileCoding

__all__ = [
    "CoarseCoding",
    "FeatureFunction",
    "FeatureMatrix",
    "Fourier",
    "Identity",
    "Polynomial",
    "RadialBasis",
    "StateAggregation",
    "TileCoding",
]

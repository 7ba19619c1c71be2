"""Monte Carlo methods, which learn from whole episodes."""

from rl_agents.monte_carlo.control import MonteCarloControl
from rl_agents.monte_carlo.dutch import DutchMonteCarlo
from rl_agents.monte_carlo.prediction import MonteCarloPrediction

__all__ = ["DutchMonteCarlo", "MonteCarloControl", "MonteCarloPrediction"]

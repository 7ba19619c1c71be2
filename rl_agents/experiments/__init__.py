"""Studies of many settings and seeds. See docs/experiments.md."""

from rl_agents.experiments.measures import Evaluation, Info, PolicyValue, RmsError
from rl_agents.experiments.results import Comparison, Results, Summary
from rl_agents.experiments.settings import SEED, Make, Vary
from rl_agents.experiments.study import run_study

__all__ = [
    "SEED",
    "Comparison",
    "Evaluation",
    "Info",
    "Make",
    "PolicyValue",
    "Results",
    "RmsError",
    "Summary",
    "Vary",
    "run_study",
]

"""Least squares, and the methods that are stable off policy (Sections 9.8, 11.5-11.8, 12.11)."""

from rl_agents.gradient_td.emphatic import EmphaticTD
from rl_agents.gradient_td.gq_lambda import GQLambda
from rl_agents.gradient_td.gtd_lambda import GTDLambda
from rl_agents.gradient_td.htd_lambda import HTDLambda
from rl_agents.gradient_td.lstd import LSTD
from rl_agents.gradient_td.one_step import GTD2, TDC
from rl_agents.gradient_td.residual import ResidualGradient

__all__ = [
    "GTD2",
    "LSTD",
    "TDC",
    "EmphaticTD",
    "GQLambda",
    "GTDLambda",
    "HTDLambda",
    "ResidualGradient",
]

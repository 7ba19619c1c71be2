"""Lambda-returns and eligibility traces (chapter 12)."""

from rl_agents.traces.expected_sarsa_lambda import (
    ExpectedSarsaLambda,
    TreeBackupLambda,
    WatkinsQLambda,
)
from rl_agents.traces.lambda_return import OfflineLambdaReturn, OnlineLambdaReturn
from rl_agents.traces.sarsa_lambda import SarsaLambda
from rl_agents.traces.td_lambda import TDLambda
from rl_agents.traces.true_online import TrueOnlineSarsaLambda, TrueOnlineTDLambda
from rl_agents.traces.truncated import ForwardSarsaLambda, TruncatedTDLambda

__all__ = [
    "ExpectedSarsaLambda",
    "ForwardSarsaLambda",
    "OfflineLambdaReturn",
    "OnlineLambdaReturn",
    "SarsaLambda",
    "TDLambda",
    "TreeBackupLambda",
    "TrueOnlineSarsaLambda",
    "TrueOnlineTDLambda",
    "TruncatedTDLambda",
    "WatkinsQLambda",
]

"""Importance sampling needs the behaviour policy to try whatever the target policy may take."""

import numpy as np

from rl_agents.core import envs
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.given import GivenPolicy, known_states
from rl_agents.core.parts.policies import EpsilonGreedy, Policy


def check_coverage(target: Policy, behaviour: Policy, env: envs.Env, encoder: Encoder) -> None:
    """Refuse what is known not to be covered (Section 5.5)."""
    if not isinstance(behaviour, GivenPolicy):
        explores = isinstance(behaviour, EpsilonGreedy) and not _is_greedy(behaviour)
        if not (explores or target is behaviour or (_is_greedy(target) and _is_greedy(behaviour))):
            raise ValueError(
                f"importance sampling needs every action to have a chance, which {behaviour} "
                "does not give: use an epsilon above 0"
            )
    elif isinstance(encoder, Rows) and behaviour.probabilities.size:
        wanted, live = known_states(env, encoder)
        if isinstance(target, GivenPolicy) and target.probabilities.size:
            wanted = target.probabilities > 0
        elif not hasattr(env.unwrapped, "model"):  # the untried actions may be illegal ones
            return
        for state, action in np.argwhere(wanted & live[:, None] & (behaviour.probabilities == 0)):
            raise ValueError(
                f"in state {state} the target policy may take action {action}, which the "
                "behaviour policy never tries"
            )


def _is_greedy(policy: Policy) -> bool:
    return isinstance(policy, EpsilonGreedy) and policy.epsilon.start == policy.epsilon.end == 0

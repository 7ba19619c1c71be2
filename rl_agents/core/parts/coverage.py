"""Importance sampling needs the behaviour policy to try whatever the target policy may take."""

from typing import TYPE_CHECKING

import numpy as np

from rl_agents.core import envs
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.given import GivenPolicy, known_states
from rl_agents.core.parts.policies import EpsilonGreedy, Policy

if TYPE_CHECKING:
    from rl_agents.core.bases.value_agent import ValueAgent


def check_coverage(agent: ValueAgent, steps: int = 0, episodes: int = 0) -> None:
    """Refuse what is not covered now, or within so many more steps and episodes (Section 5.5)."""
    target, behaviour = agent.target_policy, agent.policy
    if target is behaviour:
        return
    if isinstance(behaviour, GivenPolicy):
        _check_given(agent, behaviour, is_about_to_learn=steps > 0)
        return
    stops = _turns_greedy(behaviour, agent.num_timesteps + steps, agent.num_episodes + episodes)
    if not isinstance(behaviour, EpsilonGreedy) or (stops and not _turns_greedy(target, 0, 0)):
        raise ValueError(
            f"importance sampling needs every action to have a chance, which {behaviour} does not "
            "give: keep epsilon above 0 for as long as the agent learns"
        )


def _turns_greedy(policy: Policy, last_step: int, last_episode: int) -> bool:
    if not isinstance(policy, EpsilonGreedy) or (rate := policy.epsilon).end:
        return False
    return not rate.start or (last_episode if rate.by_episodes else last_step) > rate.span


def _check_given(agent: ValueAgent, behaviour: GivenPolicy, is_about_to_learn: bool) -> None:
    env, rows, target = agent.env, agent.encoder, agent.target_policy
    if not isinstance(rows, Rows) or behaviour.probabilities.all() or isinstance(env, envs.StandIn):
        return
    wanted, live = known_states(env, rows)
    if isinstance(target, GivenPolicy) and target.probabilities.size:
        wanted = target.probabilities > 0
    elif not hasattr(env.unwrapped, "model"):
        has_masks = rows.masked or any(map(env.has_wrapper_attr, ("action_masks", "action_mask")))
        if has_masks or not is_about_to_learn:  # the untried actions may be the illegal ones
            return
    for state, action in np.argwhere(wanted & live[:, None] & (behaviour.probabilities == 0)):
        raise ValueError(
            f"in state {state} the target policy may take action {action}, which the "
            "behaviour policy never tries"
        )

"""Policy gradient methods (chapter 13)."""

from rl_agents.policy_gradient.actor_critic import ActorCritic
from rl_agents.policy_gradient.all_actions import AllActionsGradient
from rl_agents.policy_gradient.reinforce import Reinforce

__all__ = ["ActorCritic", "AllActionsGradient", "Reinforce"]

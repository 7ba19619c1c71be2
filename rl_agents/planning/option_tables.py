"""Options as tables over an env's observations."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Flags, Floats
from rl_agents.core.parts.encoders import MAX_WEIGHTS, Rows
from rl_agents.core.parts.given import as_probabilities, ask, known_states
from rl_agents.core.storage.plain import Setting
from rl_agents.exact.mdp import name_states
from rl_agents.exact.options import Option, check_list


@dataclass(frozen=True, eq=False)
class OptionTables(Setting):
    policies: Floats  # (states, options, actions)
    continuations: Floats  # (states, options)
    initiations: Flags  # (states, options)

    @classmethod
    def read(cls, options: Any, env: envs.Env, rows: Rows) -> Self:
        """`options` is a list of `Option`s and actions, or tables that were saved."""
        n_states, n_actions = rows.masks.shape
        if isinstance(options, cls):
            pairs = n_states, options.initiations.shape[-1]
            shapes = options.policies.shape, options.continuations.shape, options.initiations.shape
            if shapes != ((*pairs, n_actions), pairs, pairs):
                raise ValueError("the options' tables do not fit the env")
            return options
        check_list(options)
        checks.count("the number of options", len(options), 1, MAX_WEIGHTS // rows.masks.size)
        masks, live = known_states(env, rows)
        parts = zip(*(_tabulate(option, env, rows, masks, live) for option in options), strict=True)
        policies, continuations, initiations = (np.stack(part, axis=1) for part in parts)
        is_legal = ~((policies > 0) & ~masks[:, None]).any(axis=2)
        stuck = live & ~(initiations & is_legal).any(axis=1)
        if stuck.any():
            raise ValueError(f"no option whose actions are legal may start in {name_states(stuck)}")
        return cls(policies, continuations, initiations | ~live[:, None])


def _tabulate(
    option: Any, env: Any, rows: Rows, masks: Flags, live: Flags
) -> tuple[Floats, Floats, Flags]:
    space, batch = env.observation_space, rows.all_observations()
    if not isinstance(space, Discrete):
        raise TypeError(f"options need Discrete observations, not {space}")
    option = Option(option) if isinstance(option, Integral) else option
    if not isinstance(option, Option):
        raise TypeError(f"an option must be an Option or an action, not {option!r:.80}")
    continuation, initiation = option.continues(batch[:, 0]), option.starts(batch[:, 0])
    policy, used = option.policy, live & (initiation | (continuation > 0))
    if policy is None:
        policy = masks / masks.sum(axis=1, keepdims=True)
    elif isinstance(policy, Integral):
        policy = np.full(len(batch), policy)
    answers = ask(policy, space, batch, masks, used)
    chances, bad = as_probabilities(answers, masks.shape, int(env.action_space.start))
    if (bad & used).any():
        raise ValueError(
            f"in {name_states(bad & used)} an option gives neither an action of "
            f"{env.action_space} nor probabilities that sum to 1"
        )
    return chances, continuation, initiation

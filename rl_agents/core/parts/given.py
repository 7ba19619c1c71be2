"""Policies that the user gives: as an array, a function, or anything with `predict`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rl_agents.core import checks, observations
from rl_agents.core.compiling.structs import Flags, Floats, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.policies import Policy
from rl_agents.core.signatures import signature

TOLERANCE = 1e-6


def ask(policy: Any, space: Space, batch: Numbers, masks: Flags, live: Flags) -> Any:
    """A policy's answer for each observation. A function is asked only about the `live` ones."""
    given = observations.unflatten(space, batch.copy())
    if hasattr(policy, "policy_probabilities"):
        return policy.policy_probabilities(given, masks.copy())
    if hasattr(policy, "predict"):
        takes_masks = "action_masks" in signature(policy.predict).parameters
        options = {"action_masks": masks.copy()} if takes_masks else {}
        answer = policy.predict(given, deterministic=True, **options)
        return answer[0] if isinstance(answer, tuple) else answer
    if isinstance(policy, Mapping):
        policy = policy.get
    if callable(policy):
        answers = [policy(observations.unflatten(space, row)) for row in batch[live]] or [0]
        return [answers[place] for place in live.cumsum() - 1]
    return policy


def as_probabilities(
    answers: Any, shape: tuple[int, int], first_action: int
) -> tuple[Floats, Flags]:
    """Actions or probabilities as (states, actions), and which rows are no distribution."""
    try:
        checks.refuse_huge("a policy", answers)
        given = np.array(answers, float)
    except TypeError, ValueError, OverflowError:
        raise TypeError(
            "a policy must be actions or probabilities per state, a function that returns one of "
            f"these, or have predict(): cannot read this {type(answers).__name__}"
        ) from None
    if given.shape == shape[:1]:
        given = 1.0 * (given[:, None] == first_action + np.arange(shape[1]))
    elif given.shape != shape:
        raise ValueError(
            f"a policy must give actions of shape {shape[:1]} or probabilities of shape {shape}, "
            f"not {given.shape}"
        )
    totals = given.clip(-1, 2).sum(axis=1)
    bad = ~((given >= 0).all(axis=1) & (abs(totals - 1) <= TOLERANCE))
    given[bad], totals[bad] = 1.0, shape[1]
    return np.ascontiguousarray(given / totals[:, None]), bad


class GivenPolicy(Policy):
    """A row of probabilities per state. Without any, the legal actions are equally likely."""

    probabilities: Floats

    def __init__(self, probabilities: Floats | None = None) -> None:
        self.probabilities = np.empty((0, 0)) if probabilities is None else probabilities

    @compiled
    def probability(self, q: Any, state: int, action: int) -> float:
        if len(self.probabilities):
            return self.probabilities[state, action]
        return q.encoder.allows(state, action) / q.encoder.count_legal(state)


class AskedPolicy(GivenPolicy):
    """A policy over a Box. It is asked at every step, so its agent runs in plain Python."""

    saved = ["probabilities"]

    def __init__(self, policy: Any, space: Space, encoder: Encoder, first_action: int) -> None:
        super().__init__(np.zeros(encoder.masks.shape))
        self._policy, self._space, self._first_action = policy, space, first_action

    def perceive(self, state: int, numbers: Numbers) -> None:
        everything = np.ones((1, self.probabilities.shape[1]), bool)
        answers = ask(self._policy, self._space, numbers[None], everything, everything[:, 0])
        probabilities, bad = as_probabilities(answers, everything.shape, self._first_action)
        if bad.any():
            raise ValueError(f"at {numbers} the policy gave no action or distribution: {answers}")
        self.probabilities[state] = probabilities[0]


def make_given(policy: Any, env: Any, encoder: Encoder) -> GivenPolicy:
    """On a finite space the policy is read once, here. What it says at the end is ignored."""
    space, first_action = env.observation_space, int(env.action_space.start)
    if policy is None:
        return GivenPolicy()
    if not isinstance(encoder, Rows):
        if not (callable(policy) or hasattr(policy, "predict")):
            raise TypeError(f"a policy over {space} must be a function or have predict()")
        return AskedPolicy(policy, space, encoder, first_action)
    masks, live = known_states(env, encoder)
    answers = ask(policy, space, encoder.all_observations(), masks, live)
    probabilities, bad = as_probabilities(answers, masks.shape, first_action)
    if (bad & live).any():
        raise ValueError(
            f"in state {(bad & live).argmax()} the policy gives neither an action of "
            f"{env.action_space} nor probabilities that sum to 1"
        )
    return GivenPolicy(probabilities)


def known_states(env: Any, encoder: Rows) -> tuple[Flags, Flags]:
    """The legal actions and the observations that are not terminal, if the env's model tells."""
    masks, live = np.ones_like(encoder.masks), np.ones(len(encoder.masks), bool)
    model: Any = getattr(env.unwrapped, "model", None)
    if hasattr(model, "observations") and env.observation_space is env.unwrapped.observation_space:
        going_on = ~model.terminal
        live[:] = False
        live[model.observations[going_on]] = True
        masks[model.observations[going_on]] = model.legal[going_on]
    return masks, live

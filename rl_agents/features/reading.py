"""The forms that an agent's `features=` may take."""

from typing import Any

import numpy as np

from rl_agents.core.envs import Env
from rl_agents.core.parts.features import Features
from rl_agents.features.function import FeatureFunction
from rl_agents.features.matrix import FeatureMatrix


def read_features(features: Any, env: Env) -> Features | None:
    """From `Features`, a matrix, a function of the observation, or "env" for the env's own."""
    if features is None or isinstance(features, Features):
        return features
    if isinstance(features, str) and features == "env":
        if not hasattr(env.unwrapped, "features"):
            raise ValueError(
                f"{env.unwrapped} carries no features: pass such as TileCoding(...), or "
                "Identity(env.observation_space) if its observations are the features"
            )
        return FeatureMatrix(env.unwrapped.features)
    if isinstance(features, np.ndarray | list | tuple):
        return FeatureMatrix(features)
    if callable(features) and not isinstance(features, type):
        return FeatureFunction(env.observation_space, features)
    raise TypeError(
        f'features must be such as TileCoding(...), a matrix, a function or "env", not {features!r}'
    )

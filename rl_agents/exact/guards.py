"""Refuses an env whose model may not be what its `step` does."""

import gymnasium as gym

from rl_agents.core.envs import Env, is_patched, wrappers

# They only watch, draw, or cut episodes short. Named, so that we need not import their packages.
_HARMLESS = {
    "gymnasium": {
        "Wrapper",
        "PassiveEnvChecker",
        "OrderEnforcing",
        "TimeLimit",
        "Autoreset",
        "RecordEpisodeStatistics",
        "RecordVideo",
        "RenderCollection",
        "HumanRendering",
    },
    "stable_baselines3": {"Monitor"},
}


def refuse_changed(env: Env) -> None:
    for wrapper in wrappers(env):
        owners = _definers(wrapper, "step") + _definers(wrapper, "reset")
        if is_patched(wrapper) or not all(map(_is_harmless, owners)):
            raise _refusal(f"the wrapper {type(wrapper).__name__}", "env.unwrapped")
    base = env.unwrapped
    instead = "env.unwrapped." + ("model" if hasattr(base, "model") else "P")
    if "step" in vars(base):
        raise _refusal(f"the step that was set on this {type(base).__name__}", instead)
    if len(owners := _definers(base, "step")) > 1:
        raise _refusal(f"{owners[0].__name__}.step, which overrides its parent's,", instead)
    if getattr(base, "fickle_passenger", False):  # Taxi leaves this out of its P
        raise _refusal("fickle_passenger=True", instead)


def starts_as_stated(env: Env) -> bool:
    """Whether `reset` is the one that came with the env's distribution of first states."""
    base = env.unwrapped
    owners = _definers(base, "reset")
    return "reset" not in vars(base) and len(owners) <= 1


def _definers(layer: Env, method: str) -> list[type]:
    """The classes of `layer`, short of Gymnasium's bare `Env`, that define a method."""
    return [cls for cls in type(layer).__mro__ if method in vars(cls) and cls is not gym.Env]


def _is_harmless(cls: type) -> bool:
    return cls.__name__ in _HARMLESS.get(cls.__module__.partition(".")[0], ())


def _refusal(cause: str, instead: str) -> ValueError:
    return ValueError(
        f"{cause} may change the problem in a way that the env's model does not show. "
        f"To solve the problem without it, pass {instead}"
    )

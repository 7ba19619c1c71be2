"""The bases of rules that keep an eligibility trace.

As in the book's box for Sarsa(lambda), a step ends by decaying the trace, with the gamma and the
lambda of the state that it has reached.
"""

from typing import Any, ClassVar

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.trace import KINDS, TRACE_CUTOFF, Trace
from rl_agents.traces.general import GeneralControl, GeneralPrediction, LambdaReturns


class Traced(LambdaReturns):
    """Has the trace `z`, which starts each episode at 0."""

    trace_kinds: ClassVar[tuple[str, ...]] = KINDS  # the first is the default
    saved = ["z"]
    z: Trace

    def _keep_trace(self, kind: str | None, cutoff: float) -> None:
        if kind is None:
            kind = self.trace_kinds[0]
        elif kind not in self.trace_kinds:
            kinds = " or ".join(map(repr, self.trace_kinds))
            raise ValueError(f"the trace of {type(self).__name__} must be {kinds}, not {kind!r}")
        self.z = Trace(self.encoder, self._learned.weights.shape[1], kind, cutoff)

    @property
    def traces(self) -> Floats:
        """A copy of z, shaped like `weights`, and already decayed for the next step."""
        return self.z.array.reshape(self.weights.shape)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self.z.clear()


class TracedPrediction(Traced, GeneralPrediction):
    """Learns state values.

    Args:
        trace_decay: The book's lambda: a number, an array with an entry per observation, or a
            function of the observation.
        trace: The kind, one of the class's `trace_kinds`. By default the first.
        trace_cutoff: A trace this small is dropped, so that it costs no more time.

    The other arguments are `GeneralPrediction`'s.
    """

    trace_kinds: ClassVar[tuple[str, ...]] = ("accumulating", "replacing", "dutch")

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        trace_decay: Any = 0.9,
        trace: str | None = None,
        trace_cutoff: float = TRACE_CUTOFF,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._keep_trace(trace, trace_cutoff)


class TracedControl(Traced, GeneralControl):
    """Learns action values, with the arguments of `TracedPrediction` and `ActionValueAgent`."""

    uses_ratios: ClassVar[bool] = False

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule | None = None,
        *,
        trace_decay: Any = 0.9,
        trace: str | None = None,
        trace_cutoff: float = TRACE_CUTOFF,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._keep_trace(trace, trace_cutoff)
        if self.uses_ratios:
            self._check_coverage()

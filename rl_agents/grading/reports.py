"""What a check returns. A report is true if the check passed, and prints as text."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

_MOST_LINES = 20
_NOUNS = {"policy": "a policy", "values": "state values", "q_values": "action values"}


@dataclass(frozen=True)
class Mistake:
    """One wrong state.

    Attributes:
        state: Its index.
        label: Its readable label.
        given: The names of the policy's actions there, or the value.
        expected: The names of all the optimal actions, or the true value.
        loss: What the policy loses from this state on, or the value's error.
        reason: "not optimal", "illegal", "never ends" or "wrong value".
        action: In a table of action values, the name of the action that is furthest off.
    """

    state: int
    label: Any
    given: Any
    expected: Any
    loss: float | None
    reason: str
    action: str | None = None

    def __str__(self) -> str:
        if self.reason == "wrong value":
            action = "" if self.action is None else f", action {self.action}"
            numbers = f"{self.given:.7g} should be {self.expected:.7g}"
            return f"state {self.label}{action}: {numbers} (off by {self.loss:.3g})"
        loss = "" if self.loss is None else f" (loss {self.loss:.6g})"
        if self.reason == "never ends":
            return f"state {self.label}: {_either(self.given)} ties for best, but never ends{loss}"
        verdict = f"{_either(self.given)} is {self.reason}"
        return f"state {self.label}: {verdict}; the best is {_either(self.expected)}{loss}"


@dataclass(frozen=True)
class AnswerReport:
    """The verdict on a policy or a table of values.

    Attributes:
        kind: What it was read as: "policy", "values" or "q_values".
        gamma: The discount, or None for an average-reward task.
        n_judged: How many states counted.
        loss: Over those states, the most that the policy's exact value falls short of the optimum,
            or the largest error in a value. None if the policy's values cannot be computed.
        start_loss: What a policy loses from the start, if the env states one.
        tolerance: The loss or error that was accepted.
        mistakes: The wrong states, in order.
        notes: What was assumed, and hints.
    """

    kind: str
    gamma: float | None
    n_judged: int
    loss: float | None
    start_loss: float | None
    tolerance: float
    mistakes: tuple[Mistake, ...] = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.mistakes

    @property
    def wrong_states(self) -> list[Any]:
        """Their labels."""
        return [mistake.label for mistake in self.mistakes]

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def to_json(self) -> str:
        """Strict JSON, in which an infinite number is the string "Infinity" or "-Infinity"."""
        fields = vars(self) | {"mistakes": list(map(asdict, self.mistakes))}
        return json.dumps(_plain({"passed": self.passed} | fields))

    def _lines(self) -> Iterator[str]:
        states = f"{self.n_judged:,} state{'s' * (self.n_judged != 1)}"
        count = f"right in all {states}" if self else f"wrong in {len(self.mistakes):,} of {states}"
        yield f"{'PASS' if self else 'FAIL'}: read as {_NOUNS[self.kind]}, {count}."
        if self.kind != "policy":
            yield f"Largest error: {self.loss:.6g} (accepted: {self.tolerance:.3g})"
        elif self.loss is not None:
            start = "" if self.start_loss is None else f"{self.start_loss:.6g} from the start, "
            unit = "Loss per step" if self.gamma is None else "Loss"
            yield f"{unit}: {start}{self.loss:.6g} in the worst state"
        yield from (f"  {mistake}" for mistake in self.mistakes[:_MOST_LINES])
        if (more := len(self.mistakes) - _MOST_LINES) > 0:
            yield f"  ... and {more:,} more, which the JSON report lists."
        yield from self.notes


@dataclass(frozen=True)
class LearnerReport:
    """Where someone's learner first parts from ours. If it never does, the details are None.

    Attributes:
        n_updates: How many were compared, up to and with the first that differs.
        episode, step: Which transition it was, each counted from 0.
        transition: Its `state`, `action`, `reward`, `next_state`, `terminated`, `truncated` and
            `next_action`.
        entry: The index of the table's entry that differs.
        before, theirs, ours: That entry before the update, and after each learner's.
        description: The same in words, with readable labels.
        notes: What was assumed, and what the recording could not test.
    """

    n_updates: int
    description: str
    notes: tuple[str, ...] = ()
    episode: int | None = None
    step: int | None = None
    transition: Any = None
    entry: tuple[int, ...] | None = None
    before: float | None = None
    theirs: float | None = None
    ours: float | None = None

    @property
    def passed(self) -> bool:
        return self.transition is None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join([f"{'PASS' if self else 'FAIL'}: {self.description}", *self.notes])


def _either(actions: list[str]) -> str:
    return " or ".join(actions[:6]) + (f" or {len(actions) - 6} more" if actions[6:] else "")


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value if isinstance(value, int | float | str | None) else str(value)

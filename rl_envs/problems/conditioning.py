"""Classical conditioning, trial by trial (Section 14.2.2) and in real time (Section 14.2.3)."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from rl_envs.core import checks
from rl_envs.core.env import BookEnv
from rl_envs.core.rules import Buffer

MAX_TRIALS = 10**9
MAX_PHASES = 10_000
MAX_STIMULI = 100
MAX_TIME = 10_000
MAX_TABLE_ENTRIES = 20_000_000  # time steps, over all phases, times features

TIME, PHASE, TRIALS = -3, -2, -1  # the state vector's entries after the features

TRIAL_PROTOCOLS = {
    "blocking": ((20, "A", 1.0), (20, "AX", 1.0)),
    "blocking_control": ((20, "AX", 1.0),),
    "extinction": ((20, "A", 1.0), (20, "A", 0.0)),
}
_B, _A_AND_B = {"B": (10, 15)}, {"A": (0, 15), "B": (10, 15)}
REAL_TIME_PROTOCOLS = {
    "delay": ((200, {"A": (0, 25)}, 1.0, 25),),
    "trace": ((200, {"A": (0, 5)}, 1.0, 25),),
    "remote_association": ((200, {"A": (0, 5), "B": (5, 25)}, 1.0, 25),),
    "egger_miller": ((200, _A_AND_B, 1.0, 15),),
    "blocking": ((200, {"A": (10, 15)}, 1.0, 15), (200, {"A": (10, 15)} | _B, 1.0, 15)),
    "temporal_primacy": ((200, _B, 1.0, 15), (200, _A_AND_B, 1.0, 15)),
    # With Figure 14.4's parameters, this US brings B to the strength of 1.65 in Figure 14.3.
    "second_order": ((200, _B, 1.734, 15), (200, {"A": (5, 10)} | _B, 0.0, 15)),
}
REPRESENTATIONS = ("presence", "serial_compound", "microstimuli")


class Phase(NamedTuple):
    """A run of like trials. A stimulus is on from its onset until just before its offset."""

    n_trials: int
    stimuli: Mapping[str, tuple[int, int]]
    us: float
    us_time: int


class ConditioningRules(NamedTuple):
    """Plays the trials of each phase from a table with a row per time step."""

    phase_ends: Buffer  # how many trials are over when each phase is
    first_rows: Buffer  # per phase, and one more
    features: Buffer  # (rows, features); each phase has a blank row for the trial's end
    rewards: Buffer  # on arriving at each row
    cycles: bool

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[PHASE] = _phase_of(self, int(state[TRIALS]))
        _show(self, state, 0)

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        time, length = int(state[TIME]) + 1, _length(self, int(state[PHASE]))
        if time > length:  # a step after the end
            return 0.0, True
        if time == length:
            state[TRIALS] += 1
        return self.rewards[_show(self, state, time)], time == length


def _phase_of(rules: ConditioningRules, trial: int) -> int:
    phase, last = 0, len(rules.phase_ends) - 1
    if rules.cycles:
        trial %= rules.phase_ends[last]
    while phase < last and trial >= rules.phase_ends[phase]:
        phase += 1
    return phase


def _length(rules: ConditioningRules, phase: int) -> int:
    return rules.first_rows[phase + 1] - rules.first_rows[phase] - 1


def _show(rules: ConditioningRules, state: Buffer, time: int) -> int:
    features, row = rules.features, rules.first_rows[int(state[PHASE])] + time
    for i in range(features.shape[1]):
        state[i] = features[row, i]
    state[TIME] = time
    return row


class Conditioning(BookEnv):
    """An experiment whose trials are episodes, with one action and the US as the reward.

    Attributes:
        phases: The protocol, as a `Phase` each.
        stimuli: The names of the conditioned stimuli, in the observation's order.
        feature_stimuli: The stimulus that each entry of the observation belongs to.
    """

    info_fields = {"trials": (TRIALS, int), "phase": (PHASE, int)}
    rules: ConditioningRules

    def __init__(
        self,
        phases: Sequence[Phase],
        represent: Callable[[NDArray[np.int64], int, int], NDArray[Any]],
        width: Callable[[int], int],
        rest: int,
        cycle: bool,
        **options: Any,
    ) -> None:
        """`width(longest duration)` is a stimulus's number of features, and `represent(times since
        onset, duration, that number)` gives them."""
        self.phases = tuple(phases)
        longest: dict[str, int] = {}
        for phase in phases:
            for name, (onset, offset) in phase.stimuli.items():
                longest[name] = max(longest.get(name, 0), offset - onset)
        if not 0 < len(longest) <= MAX_STIMULI:
            raise ValueError(f"protocol must have 1 to {MAX_STIMULI} stimuli, not {len(longest)}")
        self.stimuli = tuple(sorted(longest))
        widths = {name: width(longest[name]) for name in self.stimuli}
        self.feature_stimuli = tuple(name for name in widths for _ in range(widths[name]))
        lengths = [rest + max([p.us_time, *(end for _, end in p.stimuli.values())]) for p in phases]
        first_rows = np.cumsum([0, *(length + 1 for length in lengths)])
        shape = int(first_rows[-1]), len(self.feature_stimuli)
        if math.prod(shape) > MAX_TABLE_ENTRIES:
            raise ValueError(
                f"protocol has {shape[0]:,} time steps of {shape[1]:,} features, which is past the "
                f"limit of {MAX_TABLE_ENTRIES:,} entries"
            )
        features, rewards = np.zeros(shape), np.zeros(shape[0])
        columns = dict(zip(widths, np.cumsum([0, *widths.values()]).tolist(), strict=False))
        for phase, first, length in zip(phases, first_rows, lengths, strict=False):
            rewards[first + phase.us_time] = phase.us
            for name, (onset, offset) in phase.stimuli.items():
                block = represent(np.arange(length - onset), offset - onset, widths[name])
                span = slice(columns[name], columns[name] + widths[name])
                features[first + onset : first + length, span] = block
        ends = np.cumsum([phase.n_trials for phase in phases])
        rules = ConditioningRules(ends, first_rows, features, rewards, checks.flag("cycle", cycle))
        space = Box(0, 1, shape[1:], np.float64)
        super().__init__(rules, np.zeros(shape[1] + 3), space, ["wait"], **options)

    def _state_vector(self, state: Any) -> Sequence[float]:
        """The state is how many trials are over, or that and the time within the next."""
        pair = (state, 0) if isinstance(state, Integral) else state
        trials, time = checks.each(checks.integer, "state", pair, 2, low=0, high=MAX_TRIALS)
        vector = [0.0] * len(self._state)
        vector[TRIALS], vector[PHASE] = trials, _phase_of(self.rules, trials)
        checks.integer("state[1]", time, 0, _length(self.rules, int(vector[PHASE])) - 1)
        _show(self.rules, vector, time)
        return vector


class TrialConditioning(Conditioning):
    """Each trial shows some conditioned stimuli, and then an unconditioned stimulus (US) follows.

    A trial is an episode of one step, with one action. The observation has a 1 for each stimulus
    that is present, in alphabetical order, and the reward is the size of the US. Linear TD(0) on it
    is the Rescorla-Wagner rule. `info` has the `phase`, and how many `trials` are over. A seeded
    reset goes back to the first trial.

    The book prints no numbers, so the lengths of the phases are ours. The last goes on for ever.

    Args:
        protocol: "blocking" (A, then A with X), "blocking_control" (only A with X), "extinction",
            or your own phases, each as (trials, stimuli, size of the US), like `(20, "AX", 1.0)`.
        cycle: Whether the first phase follows the last, as when kinds of trial take turns.
    """

    scene = "stimuli:TrialsScene"

    def __init__(
        self,
        protocol: str | Sequence[Sequence[Any]] = "blocking",
        cycle: bool = False,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        phases = []
        for name, n_trials, (stimuli, us) in _read(
            protocol, TRIAL_PROTOCOLS, "trials, stimuli, US"
        ):
            present = dict.fromkeys(_names(name, stimuli), (0, 1))
            phases.append(Phase(n_trials, present, checks.number(f"the US of {name}", us), 1))
        super().__init__(phases, _presence, lambda _: 1, 0, cycle, gamma=gamma, **options)


class RealTimeConditioning(Conditioning):
    """Stimuli come and go within each trial, and foretell the unconditioned stimulus (US).

    A trial is an episode, with one action. The observation is the features of each stimulus, in
    alphabetical order, and the US is the reward of the step that arrives at its time. Linear
    TD(lambda) on it is the TD model. `info` has the `phase`, and how many `trials` are over. A
    seeded reset goes back to the first trial.

    The default is Figure 14.4's, with the US 25 steps after the onset. The book gives no other
    durations, so those are ours. A trial ends with its last event, and the last phase goes on for
    ever. The microstimuli follow Ludvig, Sutton and Kehoe (2012).

    Args:
        protocol: "delay", "trace", "remote_association", "egger_miller", "blocking",
            "temporal_primacy", "second_order", or your own phases, each as (trials, onset and
            offset by stimulus, size of the US, its time), like `(200, {"A": (0, 25)}, 1.0, 25)`.
        representation: "presence" has a feature per stimulus, and "serial_compound" one per step
            that it lasts. "microstimuli" are bumps that widen and fade with the time since onset.
        n_microstimuli: How many bumps each stimulus sets off.
        memory_decay: The factor by which a stimulus's memory fades at each step.
        microstimulus_width: The width of a bump, over the height of that memory.
        rest: How many steps a trial goes on after its last event.
        cycle: Whether the first phase follows the last, as when kinds of trial take turns.
    """

    metadata = BookEnv.metadata | {"render_fps": 10}
    scene = "stimuli:TimelineScene"

    def __init__(
        self,
        protocol: str | Sequence[Sequence[Any]] = "delay",
        representation: str = "presence",
        n_microstimuli: int = 6,
        memory_decay: float = 0.985,
        microstimulus_width: float = 0.08,
        rest: int = 0,
        cycle: bool = False,
        gamma: float | None = 0.97,
        **options: Any,
    ) -> None:
        self.representation = checks.choice("representation", representation, REPRESENTATIONS)
        n_bumps = checks.integer("n_microstimuli", n_microstimuli, 1, 1000)
        decay = checks.number("memory_decay", memory_decay, 0, 1)
        spread = checks.number("microstimulus_width", microstimulus_width, 1e-6, 1e6)

        def microstimuli(since: NDArray[np.int64], duration: int, n: int) -> NDArray[Any]:
            memory = decay ** since[:, None]
            distance = (memory - np.arange(1, n + 1) / n) / spread
            return memory * np.exp(-(distance**2) / 2) / math.sqrt(2 * math.pi)

        represent, width = {
            "presence": (_presence, lambda duration: 1),
            "serial_compound": (_serial_compound, lambda duration: duration),
            "microstimuli": (microstimuli, lambda duration: n_bumps),
        }[representation]
        listed = _read(protocol, REAL_TIME_PROTOCOLS, "trials, stimuli, US, time of the US")
        phases = [_timed_phase(name, n_trials, *others) for name, n_trials, others in listed]
        rest = checks.integer("rest", rest, 0, MAX_TIME)
        super().__init__(phases, represent, width, rest, cycle, gamma=gamma, **options)


def _presence(since: NDArray[np.int64], duration: int, n: int) -> NDArray[Any]:
    return since[:, None] < duration


def _serial_compound(since: NDArray[np.int64], duration: int, n: int) -> NDArray[Any]:
    return (since[:, None] == np.arange(n)) & _presence(since, duration, 1)


def _read(protocol: Any, known: Mapping[str, Any], form: str) -> Iterable[tuple[str, int, Any]]:
    """Each phase's name for error messages, its number of trials, and its other parts."""
    if isinstance(protocol, str):
        protocol = known[checks.choice("protocol", protocol, known)]
    if not isinstance(protocol, Sequence) or not 0 < len(protocol) <= MAX_PHASES:
        raise ValueError(f"protocol must be a name, or a sequence of 1 to {MAX_PHASES:,} phases")
    for i, phase in enumerate(protocol):
        name = f"protocol[{i}]"
        if not isinstance(phase, list | tuple) or len(phase) != form.count(",") + 1:
            raise ValueError(f"{name} must be ({form}), not {phase!r}")
        yield name, checks.integer(f"the trials of {name}", phase[0], 1, MAX_TRIALS), phase[1:]


def _names(name: str, stimuli: Any) -> list[str]:
    if not isinstance(stimuli, Iterable) or not all(isinstance(each, str) for each in stimuli):
        raise TypeError(f"the stimuli of {name} must be letters or names, not {stimuli!r}")
    if isinstance(stimuli, str) and not all(map(str.isalnum, stimuli)):
        raise ValueError(f"the stimuli of {name} must be letters or a list of names: {stimuli!r}")
    return list(stimuli)


def _timed_phase(name: str, n_trials: int, stimuli: Any, us: Any, us_time: Any) -> Phase:
    if not isinstance(stimuli, Mapping):
        raise TypeError(f"the stimuli of {name} must map names to (onset, offset), not {stimuli!r}")
    spans = {}
    for stimulus in _names(name, stimuli):
        where = f"stimulus {stimulus!r} of {name}"
        onset, offset = checks.each(checks.integer, where, stimuli[stimulus], 2, low=0)
        spans[stimulus] = onset, checks.integer(f"offset of {where}", offset, onset + 1, MAX_TIME)
    us_time = checks.integer(f"the time of the US of {name}", us_time, 1, MAX_TIME)
    return Phase(n_trials, spans, checks.number(f"the US of {name}", us), us_time)

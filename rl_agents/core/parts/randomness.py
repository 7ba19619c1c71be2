"""An agent's random numbers: the same draws in Python and compiled."""

from rl_agents.core.compiling.structs import Struct, Unsigned, compiled

_MASK = 2**64 - 1  # Python's integers do not wrap around by themselves


class Rng(Struct):
    """The SplitMix64 generator of Steele, Lea and Flood. Its whole state is one number."""

    saved = ["state"]
    state: Unsigned

    @compiled
    def seed(self, seed: int) -> None:
        self.state = seed  # type: ignore[assignment]
        self.state = self.bits()  # so that neighbouring seeds start far apart

    @compiled
    def branch_from(self, parent: Rng) -> None:
        self.state = parent.bits()

    @compiled
    def swap(self, other: Rng) -> None:
        self.state, other.state = other.state, self.state

    @compiled
    def bits(self) -> Unsigned:
        z = self.state = (self.state + 0x9E3779B97F4A7C15) & _MASK  # type: ignore[assignment]
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
        return z ^ (z >> 31)  # type: ignore[return-value]

    @compiled
    def random(self) -> float:
        """Uniform on [0, 1)."""
        return (self.bits() >> 11) * 2.0**-53

    @compiled
    def below(self, n: int) -> int:
        """Uniform on 0, ..., n - 1."""
        return int(self.random() * n)

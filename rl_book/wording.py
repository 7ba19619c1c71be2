"""Numbers as the commands print them."""


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def rounded(value: float) -> str:
    """Six digits, and 0 for what only rounding keeps from it."""
    return f"{value if abs(value) > 1e-13 else 0:.6g}"

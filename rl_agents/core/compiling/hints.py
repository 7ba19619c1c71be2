"""What compiled code may tell the compiler. None of it changes a result."""


def rarely(condition: bool) -> bool:
    """Mark a condition as false on most steps, so that its code is laid out of the way."""
    return condition

"""The colours that every scene shares."""

Colour = tuple[int, int, int]

PAPER = (250, 249, 246)
WHITE = (255, 255, 255)
RULE = (218, 219, 220)
MUTED = (112, 120, 132)
INK = (44, 52, 66)
BLUE = (58, 118, 184)
GREEN = (62, 148, 106)
AMBER = (226, 160, 52)
RED = (200, 74, 66)
PURPLE = (110, 62, 160)
PINK = (226, 58, 140)
AGENT = (232, 112, 48)


def tint(colour: Colour, strength: float) -> Colour:
    """The colour thinned with white: none of it at strength 0, all of it at 1."""
    red, green, blue = (round(255 + (part - 255) * strength) for part in colour)
    return red, green, blue

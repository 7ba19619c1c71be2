"""Finds figures by the names that people type. A near miss is refused, never guessed at."""

import re
from collections.abc import Iterator, Sequence

from rl_book.figures.registry import FIGURES

_KIND = "figure|fig|example|exercise|section|tutorial"


def find(words: Sequence[str]) -> list[str]:
    """The registered names meant, each once. A shell may have split "Example 6.5" in two."""
    known = {other: name for name, figure in FIGURES.items() for other in figure.also}
    known |= {name: name for name in FIGURES}
    found: list[str] = []
    for typed in _phrases(words):
        name = _standard(typed)
        if name != "all" and name not in known:
            raise ValueError(f"there is no figure {typed!r}: {_hint(name, list(known))}")
        found += FIGURES if name == "all" else [known[name]]
    return list(dict.fromkeys(found))


def _phrases(words: Sequence[str]) -> Iterator[str]:
    text = " ".join(words)
    if listed := re.search(r"\b(example|exercise|section)\s+[\d.]+[,\s]+(\d[\d.]*)", text, re.I):
        kind, number = listed[1].lower(), listed[2]
        raise ValueError(f"{listed[0]!r} is unclear: write {kind}-{number} or figure-{number}")
    yield from re.findall(rf"(?:(?:{_KIND})\.?\s+)?[^\s,]+", text, re.I) or [text]


def _standard(typed: str) -> str:
    name = re.sub(rf"^({_KIND})[-_.\s]*", r"\1-", typed.lower().rstrip(".:"))
    return re.sub(r"(?<=\d)[-_](?=\d)", ".", re.sub("^(figure|fig)-", "", name))


def _hint(name: str, known: list[str]) -> str:
    number = re.search(r"(\d+)(\.\d+)?", name)
    if number and (same := [each for each in known if each.split("-")[-1] == number[0]]):
        return f"did you mean {' or '.join(same)}?"
    if number and (near := [x for x in FIGURES if x.split("-")[-1].startswith(f"{number[1]}.")]):
        return f"chapter {number[1]} has {', '.join(near)}"
    return "see `rl-book figure list`"

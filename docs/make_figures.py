"""Writes figures.md and its pictures from the table of figures and a folder of plots.

`make figures` runs `python docs/make_figures.py FOLDER` after `rl-book figure all --out FOLDER`.
A figure that the folder lacks keeps its picture, or is made now if it has none.
"""

import argparse
import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.cluster.vq import vq

from rl_book.figures import FIGURES, Figure
from rl_book.plotting import write

PAGE = Path(__file__).with_name("figures.md")
PICTURES = Path(__file__).with_name("pictures") / "figures"
PICTURE_BYTES = 17_000
PICTURE_COLOURS = 32

_INTRODUCTION = """\
# Figures

<!-- `make figures` writes this page. Edit docs/make_figures.py and rl_book/figures. -->

`rl-book figure NAME` makes a figure at the book's own size, with its data and settings, and
`rl-book figure all` makes them all: see [commands.md](commands.md#figures). Each is also a function
whose keywords are its settings:

```python
from rl_book.figures import FIGURES

FIGURES["2.2"].defaults  # {"runs": 2000, "steps": 1000, "epsilons": (0, 0.01, 0.1)}
drawing = FIGURES["2.2"](runs=100, epsilons=[0.1, 0.3])
drawing.plot.savefig("bandits.pdf")
drawing.data["curves"].mean("reward")
```

`plot` is a Matplotlib figure. Each table in `data` is a study's [`Results`](experiments.md#results)
or a dict of columns. "Ours" below lists the settings that the book does not state, and the
[last section](#where-we-differ-from-the-book) says where the results depart from the printed ones.
"""


def page() -> str:
    return "\n".join([_INTRODUCTION, *_gallery(), *_differences()]) + "\n"


def _gallery() -> Iterator[str]:
    chapters = [(name, list(each)) for name, each in itertools.groupby(FIGURES.values(), _chapter)]
    yield "| Chapter | Figures |\n|---|---|"
    for chapter, figures in chapters:
        links = ", ".join(_link(figure).replace("[Figure ", "[") for figure in figures)
        yield f"| {chapter.removeprefix('Chapter ')} | {links} |"
    for chapter, figures in chapters:
        yield f"\n## {chapter}"
        for figure in figures:
            yield f"\n### {figure.heading}\n\n{figure.title}: `rl-book figure {figure.name}`\n"
            yield f"![{figure.heading}](pictures/figures/{figure.name}.png)"
            if figure.ours:
                yield "\nOurs: " + ", ".join(_setting(figure, name) for name in figure.ours)


def _differences() -> Iterator[str]:
    yield "\n## Where we differ from the book\n\n| Figure | How, and why |\n|---|---|"
    for figure in FIGURES.values():
        if text := " ".join(figure.differences.split()).replace("|", r"\|"):
            yield f"| {_link(figure)} | {text} |"


def _chapter(figure: Figure) -> str:
    number = figure.name.split("-")[-1].split(".")[0]
    return f"Chapter {number}" if number.isdigit() else "Beyond the book"


def _link(figure: Figure) -> str:
    return f"[{figure.heading}](#{figure.heading.lower().replace('.', '').replace(' ', '-')})"


def _setting(figure: Figure, name: str) -> str:
    """A long value is left to the figure's JSON file."""
    value = figure.defaults[name]
    text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return f"`{name}={text}`" if len(text) <= 30 else f"`{name}`"


def shrunk(plot: Path) -> bytes:
    """The largest palette PNG that is within `PICTURE_BYTES`, short of becoming unreadable."""
    with Image.open(plot) as opened:
        whole = opened.convert("RGB")
    palette = _palette(whole)
    for share in (0.75, 0.68, 0.6, 0.54, 0.48, 0.42):
        size = round(whole.width * share), round(whole.height * share)
        pixels = np.asarray(whole.resize(size, Image.Resampling.HAMMING)).reshape(-1, 3)
        # Pillow's own mapping is coarse enough to turn a white page grey.
        nearest = vq(pixels.astype(float), palette)[0].astype(np.uint8)
        small = Image.frombytes("P", size, nearest.tobytes())
        small.putpalette(palette.astype(np.uint8).tobytes())
        small.save(file := io.BytesIO(), "PNG", optimize=True)
        if file.tell() <= PICTURE_BYTES:
            break
    return file.getvalue()


def _palette(plot: Image.Image) -> np.ndarray:
    """The commonest colours that can be told apart, so that pale fills and thin lines survive."""
    counted = sorted(plot.getcolors(plot.width * plot.height), reverse=True)[:5000]
    counts, colours = (np.array(each, float) for each in zip(*counted, strict=True))
    chosen, gaps = [], np.full(len(counts), 255.0)
    for _ in range(PICTURE_COLOURS):
        chosen.append(colours[np.argmax(np.sqrt(counts) * gaps**1.5)])
        gaps = np.minimum(gaps, np.linalg.norm(colours - chosen[-1], axis=1))
    return np.array(chosen)


def write_pictures(folder: Path) -> None:
    for directory in (folder, PICTURES):
        directory.mkdir(parents=True, exist_ok=True)
    for stale in PICTURES.glob("*.png"):
        if stale.stem not in FIGURES:
            stale.unlink()
    for name, figure in FIGURES.items():
        plot, picture = folder / f"{name}.png", PICTURES / f"{name}.png"
        if not plot.exists():
            if picture.exists():
                print(f"{name} is not in {folder}, and keeps its picture")
                continue
            print(f"{name} is not in {folder}: making it", flush=True)
            write(figure, figure(), folder)
        settings = json.loads((folder / f"{name}.json").read_text("utf-8"))["settings"]
        if changed := [key for key, each in settings.items() if each["source"] == "changed"]:
            print(f"{name} was not made at full size: it has another {', '.join(changed)}")
        picture.write_bytes(shrunk(plot))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where `rl-book figure` wrote its PNG files")
    write_pictures(parser.parse_args().folder)
    PAGE.write_text(page(), "utf-8", newline="\n")

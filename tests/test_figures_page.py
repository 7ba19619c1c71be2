"""The page of figures is up to date."""

import runpy
from pathlib import Path

from PIL import Image

from rl_book.figures import FIGURES
from rl_book.plotting import write

MAKER = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_figures.py"))
STALE = "run `python docs/make_figures.py figures`, or `make figures` to remake every picture"


def test_the_page_is_what_the_table_of_figures_gives():
    assert MAKER["PAGE"].read_text("utf-8") == MAKER["page"](), STALE


def test_each_figure_has_one_picture():
    assert {path.stem for path in MAKER["PICTURES"].glob("*.png")} == set(FIGURES), STALE


def test_a_plot_shrinks_to_a_small_palette_picture(tmp_path):
    small = tmp_path / "small.png"
    small.write_bytes(MAKER["shrunk"](write(FIGURES["3.2"], FIGURES["3.2"](), tmp_path)))
    with Image.open(small) as picture:
        assert (picture.mode, picture.width > 400) == ("P", True)
    assert small.stat().st_size <= MAKER["PICTURE_BYTES"]

"""Maps as people type and save them."""

import numpy as np
import pytest
from envs.support import make

CLEAN = [list("...."), list("SCCG")]


def cells(layout):
    return make("BookCliffWalking-v0", layout=layout).cells.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "....\nSCCG",
        "....\r\nSCCG\r\n",
        "....\rSCCG\r",
        "My map\n....\nSCCG",
        "Start\n....\nSCCG",
        "```text\n....\nSCCG\n```",
        "Maze\n....\nSCCG",
        "My Go\n....\nSCCG",
        "# the cliff, v2.1\nSaved 2024-05-01,,,\n\n.,.,.,.\nS,C,C,G",
        "| . | . | . | . |\n| S | C | C | G |",
        "\ufeff....\nsccg\n",
        "\n\n    . . . .  \n\n    S C C G\n  \n",
        ".\t.\t.\t.\nS\tC\tC\tG\n",
        "Maze\t\t\t\t\n\t.\t.\t.\t.\t\n\t\t\t\t\n\tS\tC\tC\tG\n",
        "....\n\t\tSCCG\t",
        ".,\t.,\t.,\t.\nS,\tC,\tC,\tG",
        ".,.,.,.\nS, C, C, G,\n,,,\n",
        ";;;;;\n;.;.;.;.;\n;S;C;C;G;\n",
        '".",".",".","."\n"S","C","C","G"\n',
    ],
)
def test_a_map_reads_as_the_clean_one(text, tmp_path):
    path = tmp_path / "map.txt"
    path.write_bytes(text.encode())
    assert cells(path) == cells(text) == cells(text.splitlines()) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("....\nSCG", "row 1 has 3 columns, but row 0 has 4"),
        ("....\nSCXG", "row 1, column 2: 'X'"),
        ("My map\n....\nSCXG", "row 1, column 2: 'X'"),
        ("....\nMy map\nSCCG", "row 1, column 0: .* in 'My map'$"),
        ("XXXX\n....\nSCCG", "row 0, column 0: 'X'"),
        ("XXXXX\n....\nSCCG", "row 0, column 0: 'X'"),
        ("SxyG\n....\nSCCG", "row 0, column 1: 'X'.*if this line is a title"),
        ("My map\nGxyz\nSCCG", "row 0, column 1: 'X'"),
        ("AB.D\n....\nSCCG", "row 0, column 0: 'A'"),
        ("..X..\n....\nSCCG", "row 0, column 2: 'X'"),
        ("map.txt", r"pass a pathlib\.Path"),
        ("....\n.CCG", "no S cell"),
        ("....\nSCC.", "no G cell"),
        ("S,,,G\n,,,", "row 0, column 1 is empty"),
        ("S,G,\n,C,C", "row 0, column 2 is empty"),
        ("S\t\tG\n\tC\tC", "row 0, column 1 is empty"),
        ("S\tG\t\n\tC\tC", "row 0, column 2 is empty"),
        ("S\t\n\tG", "row 0, column 1 is empty"),
        ("S  C\n CG ", "row 0, column 1 is empty"),
        (np.array([["S", "", "C"], [" ", "C", "G"]]), "row 0, column 1 is empty"),
    ],
)
def test_a_faulty_map_is_refused_with_its_place(text, message):
    with pytest.raises(ValueError, match=message):
        cells(text)


@pytest.mark.parametrize("layout", [CLEAN, np.array(CLEAN), ["....\n", "SCCG\n"], ["....\nSCCG"]])
def test_rows_may_be_lists_of_symbols_or_hold_line_ends(layout):
    assert cells(layout) == CLEAN


def test_a_map_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit of 4,000,000 cells"):
        cells(["SG" + "." * 1999] * 2000)

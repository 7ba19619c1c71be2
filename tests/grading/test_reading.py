import io
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest

import rl_envs  # noqa: F401
from rl_agents import check_answer, solve

NAMES = ["up", "right", "down", "left"]
ENV = gym.make("GridWorld-v0", layout=[". . . # G", "S # . . .", ". . . # ."], gamma=0.9)
BEST = solve(ENV)
LABELS = list(ENV.unwrapped.states)
START = 5


def lines(rows, sep=",", end="\n"):
    return "".join(sep.join(map(str, row)) + end for row in rows)


def indexed(table, head):
    return [head, *([i, *np.atleast_1d(row)] for i, row in enumerate(table))]


def savetxt(table, **options):
    np.savetxt(text := io.StringIO(), table, **options)
    return text.getvalue()


def spreadsheet(rows):
    width = len(rows[-1])
    padded = [["Homework 3, task 2"] + [""] * (width - 1), [""] * width, *rows, [""] * width]
    return "\ufeff" + lines(padded, ";", "\r\n").replace(".", ",")


def by_column(table):
    return {i: dict(enumerate(column)) for i, column in enumerate(np.transpose(table).tolist())}


def marked(policy, signs):
    cells = ENV.unwrapped.cells
    return np.where(np.isin(cells, ["#", "G"]), cells, np.array(signs)[policy].reshape(3, 5))


ANY_TABLE = {
    "savetxt": savetxt,
    "savetxt with commas": lambda t: savetxt(t, delimiter=",", fmt="%.6f"),
    "savetxt with a header": lambda t: savetxt(t, header="my answer"),
    "pandas": lambda t: lines(indexed(t, ["", *range(t[0].size)])),
    "pandas without an index": lambda t: lines([range(t[0].size), *t.reshape(len(t), -1)]),
    "pandas without a header": lambda t: lines(indexed(t, [])[1:], "\t"),
    "spreadsheet": lambda t: spreadsheet(t.reshape(len(t), -1).tolist()),
    "spreadsheet with margins": lambda t: spreadsheet([["", *np.atleast_1d(r), ""] for r in t]),
    "lists": lambda t: json.dumps(t.tolist()),
    "to_json": lambda t: json.dumps(by_column(t.reshape(len(t), -1))),
    "to_json by index": lambda t: json.dumps(by_column(t.reshape(len(t), -1).T)),
    "to_json split": lambda t: json.dumps({"index": list(range(len(t))), "data": t.tolist()}),
}
BY_STATE = {
    "labels": lambda t: json.dumps(dict(zip(map(str, LABELS), t.tolist(), strict=True))),
    "labels, backwards": lambda t: lines(
        [f'"{label}"', *np.atleast_1d(row)]
        for label, row in zip(LABELS[::-1], t[::-1], strict=True)
    ),
    "row and column": lambda t: lines([*s, *np.atleast_1d(t[i])] for i, s in enumerate(LABELS)),
    "turned": lambda t: lines(indexed(np.atleast_2d(t.T), ["", *range(15)])),
}
POLICY = {
    "names": lambda p: lines([["Policy"], *([NAMES[a].upper()] for a in p)]),
    "arrows": lambda p: lines(marked(p, list("↑→↓←")), " "),
    "letters": lambda p: lines(marked(p, list("URDL"))),
    "sets": lambda p: json.dumps([[int(a)] * (i != 3) for i, a in enumerate(p)]),
    "one-hot": lambda p: lines([NAMES, *np.eye(4, dtype=bool)[p]]),
    "records": lambda p: json.dumps([{"action": int(a), "state": i} for i, a in enumerate(p)]),
    "column before row, with remarks": lambda p: lines(
        [
            ["Column", "Row", "Action", "Seen"],
            *([*s[::-1], p[i], "ok"] for i, s in enumerate(LABELS)),
        ]
    ),
    "with values": lambda p: lines(
        [["state", "value", "action"], *zip(range(15), BEST.values, p, strict=True)]
    ),
}
Q_VALUES = {
    "reordered": lambda q: lines(indexed(q[:, ::-1], ["State", *(f"Q({a})" for a in NAMES[::-1])])),
    "with remarks": lambda q: lines([[*NAMES, "Remarks"], *([*row, "fine"] for row in q)]),
    "commented": lambda q: savetxt(q[:, ::-1], header=" ".join(NAMES[::-1])),
    "long": lambda q: lines(
        [["state", "action", "q"], *([s, NAMES[a], v] for (s, a), v in np.ndenumerate(q))]
    ),
    "state column": lambda q: json.dumps(
        {"columns": ["state", *NAMES], "data": [[str(LABELS[s]), *q[s]] for s in range(15)]}
    ),
    "state last, with remarks": lambda q: lines(
        [["Note", *NAMES, "State"], *(["fine", *q[s], s] for s in range(15))]
    ),
    "cube": lambda q: json.dumps({"name": "Ann", "Q": q.reshape(3, 5, 4).tolist()}),
}
CASES = [
    *((kind, False, name) for kind in ("policy", "values", "q_values") for name in ANY_TABLE),
    *((kind, True, name) for kind in ("policy", "values") for name in ANY_TABLE),
    *((kind, False, name) for kind in ("policy", "values", "q_values") for name in BY_STATE),
    *(("policy", False, name) for name in POLICY),
    *(("q_values", False, name) for name in Q_VALUES),
]


@pytest.fixture
def check(tmp_path):
    def run(contents, *arguments, env=ENV, name="answer.txt"):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return check_answer(env, path, *arguments)

    return run


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(("kind", "as_grid", "form"), CASES)
def test_each_form_gives_the_same_verdict(check, kind, as_grid, form):
    write = (ANY_TABLE | BY_STATE | POLICY | Q_VALUES)[form]
    right = getattr(BEST, kind)
    wrong = right.copy()
    wrong[START] = 3
    for table, expected in ((right, []), (wrong, [(1, 0)])):
        report = check(write(table.reshape(3, 5) if as_grid else table))
        assert (report.kind, report.wrong_states, report.n_judged) == (kind, expected, 11)


def test_dicts_of_pairs_and_of_sets_are_read():
    assert check_answer(ENV, {(LABELS[s], a): q for (s, a), q in np.ndenumerate(BEST.q_values)})
    sets = [set(np.flatnonzero(row)) for row in BEST.optimal_actions]
    assert len(sets[START]) == 2
    assert check_answer(ENV, dict(enumerate(sets)))
    sets[START].add(1)
    assert check_answer(ENV, sets).mistakes[0].given == ["right"]


def test_car_rental_takes_the_cars_moved_as_well_as_their_index(check):
    env = gym.make("CarRental-v0", max_cars=8)
    policy = solve(env).policy.reshape(9, 9)
    assert policy.min() < 5 < policy.max()
    assert check(npy(policy), env=env)
    assert check(savetxt(policy - 5, fmt="%d"), env=env)
    labelled = [["", *range(9)], *([i, *policy[i] - 5] for i in range(8, -1, -1))]
    assert check(lines(labelled), env=env)
    assert "would be right upside down" in str(check(npy(policy[::-1]), env=env))


def test_terminal_states_at_the_ends_may_be_left_out(check):
    sixths = np.arange(1, 6) / 6
    assert check(savetxt(sixths), env="RandomWalk5-v0")
    assert check(lines(indexed(sixths, ["", "v"])), env="RandomWalk5-v0")
    assert check(lines(zip("abcde", sixths, strict=True)), env="RandomWalk5-v0")


def test_blackjack_needs_only_the_books_200_states():
    env = gym.make("BookBlackjack-v0")
    best = solve(env)
    assert check_answer(env, best.values[:200]).n_judged == 200
    assert check_answer(env, dict(zip(env.unwrapped.states, best.policy[:200], strict=False)))
    with pytest.raises(ValueError, match="shape"):
        check_answer(env, best.values[:199])


def test_a_tiny_table_is_not_mistaken_for_its_headings(check):
    robot = {"env": "RecyclingRobot-v0"}
    assert check("state,search,wait,recharge\nlow,0,0,1\nhigh,1,0,0", **robot)
    assert check("0,1,2\n1,0,0\n0,0,1", **robot)
    assert check(",0\n0,0\n1,2", **robot)
    assert check("state,left,right\ntop,0,1\nL,1,0\nR,1,0", env="TwoLoop-v0")
    with pytest.raises(ValueError, match="may be states or entries"):
        check("0 1\n1 0\n2 0", env="TwoLoop-v0")


def test_a_square_grid_of_nested_keys_is_not_guessed(check):
    values = solve("SmallGrid-v0").values.reshape(4, 4)
    with pytest.raises(ValueError, match=r"may be the rows or.*the columns"):
        check(json.dumps(by_column(values)), env="SmallGrid-v0")


def test_a_line_that_may_be_one_number_or_two_is_not_guessed(check):
    values = lines([f"{v:.2f}".replace(".", ",")] for v in solve("TwoLoop-v0").values)
    with pytest.raises(ValueError, match="one value or two"):
        check(values, env="TwoLoop-v0")
    assert check(values, "values", env="TwoLoop-v0")


def with_entry(table, entry):
    table = table.tolist()
    table[START] = entry
    return table


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (npy(BEST.values[:-1]), r"shape is \(14,\), but .* \(15,\) or \(3, 5\)"),
        (savetxt(BEST.q_values[:, :3]), r"shape is \(15, 3\)"),
        (npy(BEST.q_values.T), r"shape is \(4, 15\)"),
        (savetxt(np.append(BEST.values, 1)), r"shape is \(16, 1\)"),
        (npy(with_entry(BEST.values, np.nan)), r"at \[5\], state \(1, 0\): the entry is NaN"),
        (savetxt(with_entry(BEST.q_values, [1, np.nan, 2, 3])), r"line 6, column 2.*action right"),
        (savetxt(with_entry(BEST.policy, 7)), r"line 6, .*state \(1, 0\): .*7.* is not an action"),
        (npy(with_entry(BEST.policy, 1.5)), r"1\.5 is not an action"),
        (lines(zip(with_entry(BEST.values, "oops"))), "line 6.*'oops' is not a number"),
        (lines(zip(with_entry(BEST.values, '"1,234"'))), "has a comma"),
        (lines(with_entry(BEST.q_values, [1, 2])), "line 6 has 2 cells, but most have 4"),
        (json.dumps(with_entry(BEST.q_values, [1, 2])), "row 5 has 2 entries, but most have 4"),
        (lines([["up", "right", "dwon", "left"], *BEST.q_values]), "'dwon' is not an action"),
        ('{"(1, 0)": "up"}', r"no entry for state \(0, 0\), nor for 9 more"),
        ('{"(1, 0)": 0, "(0, 0)": 1, "(9, 9)": 0}', r"'\(9, 9\)' is not a state"),
        ('{"(1, 0)": 0, "(0, 0)": 1, "1,0": 0}', "twice"),
        ('{"policy": [1, 2', "not JSON"),
        (
            lines([["state", "value"], *zip(range(15), [""] * 15, strict=True)]),
            "2, column 2.*empty",
        ),
        (lines(zip(["state", *range(15)])), "states, and no other"),
        ("\n,,\n", "empty"),
        ("1\n2".encode("utf-16"), "UTF-8"),
        (npy(BEST.values)[:-8], "cut off"),
        (npy(BEST.values + 0j), "complex"),
        (b"PK\x03\x04", "workbook"),
    ],
    ids=lambda value: "" if len(value) > 30 or isinstance(value, bytes) else None,
)
def test_what_cannot_be_read_is_named_with_its_place(check, contents, message):
    with pytest.raises(ValueError, match=rf"cannot read .*answer\.txt: .*{message}"):
        check(contents)


def test_a_huge_file_is_refused_unread(check):
    with pytest.raises(ValueError, match="limit of 1,012,000 bytes"):
        check("0\n" * 600_000)


def test_nothing_is_unpickled(check, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    for contents in (pickle.dumps(Touch()), npy(np.array([Touch()]))):
        with pytest.raises(ValueError, match="pickle"):
            check(contents)
    assert not (tmp_path / "touched").exists()

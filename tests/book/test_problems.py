import json
from pathlib import Path

import pytest

from rl_agents import solve
from rl_book import problem_files
from rl_book.problems import Problem, find

FIXTURE = Path(__file__).parents[1] / "fixtures" / "problem_v1.json"


def test_an_id_is_found_however_it_is_typed():
    assert find("windy-grid") == find("rl_envs:WindyGrid-v0") == Problem("WindyGrid-v0")
    assert find("gambler").make(goal=8).unwrapped.goal == 8


def test_a_file_of_format_version_1_opens():
    problem = find(str(FIXTURE))
    assert solve(problem.make()).start_value == -4  # right three times, along the top, and down
    assert problem_files.as_text(problem.id, problem.arguments, 0) == FIXTURE.read_text()


def test_a_typed_file_needs_only_an_id_and_arguments(tmp_path):
    path = tmp_path / "homework"
    path.write_text('\ufeff{"ID": "gambler",\r\n"Arguments": {"goal": 8}}', encoding="utf-8")
    problem = find(str(path))
    assert (problem.id, problem.arguments) == ("Gambler-v0", {"goal": 8})
    assert problem.make(p_heads=0.5).unwrapped.goal == 8
    assert "Known answer" not in str(problem.refusal("is hard"))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"id": "some_module:Gambler-v0"}, "there is no problem"),
        ({"id": "FrozenLake-v1"}, "there is no problem"),
        ({"id": "GridWorld", "arguments": {"layout": str(FIXTURE)}}, "is not one of"),
        ({"id": "Gambler", "arguments": {"render_mode": "human"}}, "not an argument"),
        ({"id": "Gambler", "arguments": {"gaol": 8}}, "cannot be made.*gaol"),
        ({"id": "Gambler", "arguments": [8]}, "need names"),
        ({"id": "Gambler", "goal": 8}, "'goal' is not a key"),
        ({"id": "Gambler", "version": 2}, "upgrade rl-classics"),
        ({"id": "Gambler", "ID": "Golf"}, "twice"),
        ([1, 2], "not a problem"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, contents, message):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(contents))
    with pytest.raises(ValueError, match=rf"bad\.json.*{message}"):
        find(path).make()

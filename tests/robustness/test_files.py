"""A save that is killed, and saved files whose headers were rewritten."""

import subprocess
import sys
from pathlib import Path

import agents.released  # noqa: F401 (it defines the subclasses that some files hold)
import pytest
from robustness.odd import result_or_clear_error, some_inputs

from rl_agents import Agent, Sarsa
from rl_agents.core.storage import archive

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures" / "v1-agents").glob("*.npz"))
PLAIN = [None, True, "", "x", -1, 0, 0.5, 10**12, 10**30, [], [1], {"float": "nan"}, {"array": "?"}]
SAVING = """
import sys, zipfile, rl_envs
from rl_agents import Sarsa
agent = Sarsa("WindyGrid-v0")
def stall(*_):
    print(flush=True)
    sys.stdin.read()
zipfile.ZipFile.close = stall  # the arrays are written, but not their index
agent.save(sys.argv[1])
"""


def test_a_killed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "agent.npz"
    Sarsa("rl_envs:WindyGrid-v0", initial_values=7).save(path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SAVING, path], **pipes) as saver:
        assert saver.stdout.readline()
        saver.kill()
    assert (Agent.load(path).q_values == 7).all()


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
@pytest.mark.usefixtures("in_python")
def test_any_entry_of_a_header(path, tmp_path):
    contents, arrays = archive.read(path)
    sections = {title: part for title, part in contents.items() if isinstance(part, dict)}
    del sections["attributes"]  # a subclass's own, which only its code can judge
    places = [(title, name) for title, part in sections.items() for name in part]
    for (title, name), value in some_inputs(places, 8, PLAIN):
        edited = contents | {title: sections[title] | {name: value}}
        archive.write(tmp_path / "edited", edited, arrays)
        with result_or_clear_error(f"{title}.{name}", value):
            agent = Agent.load(tmp_path / "edited")
            agent.observation_space.seed(0)
            agent.predict(agent.observation_space.sample())

"""What users saved opens, whole, in every later release."""

import json

import numpy as np
import pytest
from agents.released import EXPECTED, FOLDER, ROWS, outcome

import rl_agents
from rl_agents.core.parts.features import Features

_EXPECTED = json.loads(EXPECTED.read_text())


@pytest.mark.parametrize("name", ROWS)
def test_a_released_file_predicts_and_learns_on_as_it_did(name, in_python):
    row, expected = ROWS[name], dict(_EXPECTED[name])
    agent = row.load(name, row.trained().env)  # the env, as it stood when the file was saved
    found = outcome(agent, expected.pop("observations"))
    for key, values in expected.items():
        np.testing.assert_allclose(found[key], values, rtol=1e-7, atol=1e-9, err_msg=key)


def test_every_agent_and_kind_of_feature_has_a_file():
    headers = b"".join(np.load(path)["header"].tobytes() for path in FOLDER.glob("*.npz"))
    for name in rl_agents.__all__:
        cls = getattr(rl_agents, name)
        if isinstance(cls, type) and issubclass(cls, rl_agents.Agent | Features):
            assert f'"class": "{name}"'.encode() in headers, f"add a row for {name} to released.py"

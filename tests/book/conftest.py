import sys

import pytest

from rl_book.cli import main


@pytest.fixture
def rl_book(monkeypatch, capsys):
    """Runs the command, and returns what it printed or the message that it left with."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["rl-book", *map(str, words)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code or capsys.readouterr().out

    return run

"""`rl-book play`"""

from contextlib import closing

from rl_book import problems
from rl_book.windows import CLOSE, IDLE, open_window
from rl_book.windows.controls import NO_SUCH_ACTION, controls_for
from rl_book.windows.games import game_for
from rl_envs import Dashboard, Key, Panel


def play(typed_id: str, seed: int | None) -> None:
    problem = problems.find(typed_id)
    instead = "see an agent play with `rl-book train ID --gif FILE`"
    with open_window("play", instead) as window:
        table = Table(problem, seed)
        with closing(table.game.env):
            table.run(window)


class Table:
    """Joins a game to its controls."""

    def __init__(self, problem: problems.Problem, seed: int | None) -> None:
        self.game = game_for(problem, seed)
        self._controls = controls_for(problem, self.game.env)
        self._start()

    def run(self, window: Dashboard) -> None:
        game, has_changed = self.game, True
        while window.is_open:
            if has_changed:
                window.show(game.picture(), self._panel())
            presses = window.presses(IDLE if game.is_over else self._controls.wait())
            for key in presses:
                self._press(key)
            action = None if game.is_over else self._controls.tick(window.held)
            self._take(action)
            has_changed = bool(presses) or action is not None
        self._report_unfinished()

    def _press(self, key: str) -> None:
        game = self.game
        if key == "n":
            self._report_unfinished()
            self._start()
        elif key == "tab":
            game.peeking = bool(game.answer) and not game.peeking
        elif not game.is_over:
            self._take(self._controls.press(key, game.legal()))

    def _start(self) -> None:
        self.game.start()
        self._controls.start()
        self._message = self._controls.prompt

    def _take(self, action: int | None) -> None:
        if action is None:
            return
        if action == NO_SUCH_ACTION:
            self._message = "There is no such action."
            return
        if not self.game.legal()[action]:
            self._message = f'"{self._controls.names[action]}" is not allowed here.'
            return
        self.game.step(action)
        self._message = ""
        if self.game.is_over:
            self._message = f"{self.game.result()}. Press N to play again."
            print(f"Episode {len(self.game.returns)}: {self.game.result()}", flush=True)

    def _report_unfinished(self) -> None:
        if self.game.steps and not self.game.is_over:
            print(f"Left unfinished: {self.game.score()}", flush=True)

    def _panel(self) -> Panel:
        game, legal = self.game, self.game.legal()
        pad, keys = self._controls.help(legal, game.last_action)
        if game.answer:
            keys.append(Key(["tab"], f"show {game.answer}", game.peeking))
        keys += [Key(["n"], "new episode"), CLOSE]
        facts = game.facts() | self._controls.facts(legal)
        return Panel(game.title, game.subtitle, self._message, facts, None, pad, keys)

"""What is played: the episode, the score, and what the player may see."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from rl_book import problems
from rl_book.problems import Problem
from rl_book.windows import titles
from rl_book.windows.controls import Legal
from rl_book.wording import counted
from rl_envs import CATALOG, FiniteEnv, Overlay, draw

_SELF_PLAY_GAMES = 15_000


class Game:
    """Episodes of any problem. `peeking` shows the answer, where there is one."""

    def __init__(self, problem: Problem, seed: int | None, **arguments: Any) -> None:
        self.env = problem.make(render_mode="rgb_array", **arguments)
        self.inner: Any = self.env.unwrapped
        self.title, self.subtitle = titles(problem)
        self.rng = np.random.default_rng(seed)
        self.returns: list[float] = []
        self.peeking = False
        self._seed, self._n_started = seed, 0

    @property
    def answer(self) -> str:
        if not (isinstance(self.inner, FiniteEnv) and hasattr(self.inner, "model")):
            return ""
        return "the values" if problems.has_one_action(self.env) else "the optimal policy"

    def start(self, **options: Any) -> None:
        """A continuing task is seeded each time, which gives a bandit new arms."""
        is_afresh = not self._n_started or getattr(self.inner, "continuing", False)
        seed = int(self.rng.integers(2**31)) if self._n_started else self._seed
        self.observation, self._info = self.env.reset(
            seed=seed if is_afresh else None, options=options or None
        )
        self._n_started += 1
        self.steps, self.reward, self.total, self.is_over = 0, 0.0, 0.0, False
        self.last_action: int | None = None

    def step(self, action: int) -> None:
        first = getattr(self.env.action_space, "start", 0)
        self.observation, reward, *endings, self._info = self.env.step(int(action + first))
        self.reward, self.is_over, self.last_action = float(reward), any(endings), action
        self.steps += 1
        self.total += self.reward
        if self.is_over:
            self.returns.append(self.total)

    def legal(self) -> Legal:
        everything = np.ones(getattr(self.env.action_space, "n", 0), bool)
        mask = np.asarray(self._info.get("action_mask", everything), bool)
        return mask if mask.any() else everything

    def score(self) -> str:
        return f"Return {self.total:,.6g} in {counted(self.steps, 'step')}"

    def result(self) -> str:
        """Of a finished episode."""
        return self.score()

    def facts(self) -> dict[str, str]:
        facts = {"reward": f"{self.reward:,.4g}", "return": f"{self.total:,.6g}"}
        if getattr(self.inner, "continuing", False):
            return facts | {"reward per step": f"{self.total / max(self.steps, 1):,.4g}"}
        mean = f"{np.mean(self.returns):,.4g}" if self.returns else "-"
        return facts | {"episodes finished": str(len(self.returns)), "their mean return": mean}

    def picture(self) -> Any:
        return draw(self.env, self._solution) if self.peeking else self.env.render()

    @cached_property
    def _solution(self) -> Overlay:
        from rl_book.windows.solutions import overlay_of, solution

        return overlay_of(solution(self.env))


class Bandit(Game):
    """The env's own picture shows the true values, so the player gets one of the rewards so far."""

    answer = "the true values"

    def start(self, **options: Any) -> None:
        super().start()
        self._rewards: dict[tuple[int, int], list[float]] = defaultdict(list)
        self._n_best = 0

    def step(self, action: int) -> None:
        case = self.observation
        super().step(action)
        self._rewards[case, action].append(self.reward)
        self._n_best += bool(self._info["is_optimal"])

    def facts(self) -> dict[str, str]:
        best = f"{self._n_best / max(self.steps, 1):.0%}" if self.peeking else "hidden"
        return super().facts() | {"pulls": f"{self.steps:,}", "of the best arm": best}

    def picture(self) -> Any:
        from rl_book.windows.pulls import draw_pulls

        if self.peeking:
            return draw(self.env)
        case = self.observation if self.inner.observation_space.n > 1 else None
        rewards = [self._rewards[self.observation, arm] for arm in range(len(self.legal()))]
        return draw_pulls(rewards, case, self.last_action if case is None else None)


class TicTacToe(Game):
    """Against the learner of Section 1.5, trained by self-play. The two take turns to open."""

    def __init__(self, problem: Problem, seed: int | None) -> None:
        import pettingzoo

        from rl_agents import AfterstatePlayer

        print(f"The agent first plays itself {_SELF_PLAY_GAMES:,} times.", flush=True)
        duel = pettingzoo.make("aec", problem.id, merge_symmetric=True)
        self._player = AfterstatePlayer(duel, learning_rate=0.5, epsilon=0.6, seed=seed)
        self._player.learn(total_episodes=_SELF_PLAY_GAMES)
        self._boards = duel.unwrapped.states
        rules = {"first": "opponent", "loss_reward": -1}
        super().__init__(problem, seed, opponent=self._reply, **rules)
        self.inner.agent_name, self.inner.opponent_name = "you", "trained"

    def start(self, **options: Any) -> None:
        super().start(**{} if self._n_started % 2 else {"state": "." * 9})

    def result(self) -> str:
        return {1: "You win", 0: "A draw", -1: "You lose"}[round(self.total)]

    def facts(self) -> dict[str, str]:
        tally = Counter(self.returns)
        names = {"your wins": 1, "draws": 0, "your losses": -1}
        return {name: str(tally[payoff]) for name, payoff in names.items()}

    def _reply(self, board: str, rng: np.random.Generator) -> int:
        values = self._player.action_values(self._boards.index(board))
        return int(rng.choice(np.flatnonzero(values >= values.max() - 0.01)))


def game_for(problem: Problem, seed: int | None) -> Game:
    if problem.id == "TicTacToe-v0" and not problem.arguments:  # or they name the opponent
        return TicTacToe(problem, seed)
    is_bandit = problem.id in CATALOG and CATALOG[problem.id].entry_point.startswith("bandits:")
    return (Bandit if is_bandit else Game)(problem, seed)

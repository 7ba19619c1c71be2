"""Chapter 6: TD control."""

from rl_agents import QLearning, Sarsa
from rl_agents.experiments import Make, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels


@figure("example-6.6", "Cliff walking", ours=["runs", "learning_rate"], quick={"runs": 50})
def cliff_walking(
    runs: int = 1000, episodes: int = 500, learning_rate: float = 0.5, epsilon: float = 0.1
) -> Drawing:
    agents = Make(Vary([Sarsa, QLearning]), learning_rate=learning_rate, epsilon=epsilon)
    returns = run_study("BookCliffWalking-v0", agents, seeds=runs, episodes=episodes)
    plot, axes = panels()
    returns.plot(ax=axes, ylim=(-100, 0), ylabel="Sum of rewards during episode")
    return Drawing(plot, {"returns": returns})

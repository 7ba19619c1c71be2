"""The command line. Each command imports its work when it runs, so that `--help` is quick."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(
    help="The problems and algorithms of Sutton and Barto's Reinforcement Learning (2nd edition).",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Id = Annotated[
    str, Argument(metavar="ID", help="An id, such as WindyGrid-v0, or a variant's file.")
]
Gamma = Annotated[float | None, Option(help="The discount. By default the book's.")]


@app.command("list")
def list_problems() -> None:
    """List the problems."""
    from rl_book.problems import print_catalog

    print_catalog()


@app.command()
def solve(
    env_id: Id,
    gamma: Gamma = None,
    picture: Annotated[Path | None, Option(metavar="FILE", help="Write it as a picture.")] = None,
    window: Annotated[
        bool | None, Option(help="Show it in a window. By default, only if typed at a prompt.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Step through the sweeps in a window.")] = False,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What to watch: value-iteration, policy-iteration or policy-evaluation.",
        ),
    ] = None,
) -> None:
    """Print and show a finite problem's optimal value and policy."""
    from rl_book.windows import window_for_solve

    if method and not watch:
        raise ValueError("--method chooses the sweeps that --watch shows: add --watch")
    with window_for_solve(watch, window, picture is not None) as dashboard:
        from rl_book.solving import solve_and_show

        sweeps = (method or "value-iteration") if watch else None
        solve_and_show(env_id, gamma, picture, dashboard, sweeps, insist=bool(watch or window))


@app.command()
def train(
    env_id: Id,
    agent: Annotated[str | None, Option(metavar="NAME", help="Such as Sarsa or QLearning.")] = None,
    steps: Annotated[int | None, Option(min=1, help="How many steps to learn for.")] = None,
    episodes: Annotated[int | None, Option(min=1, help="Or how many episodes.")] = None,
    learning_rate: Annotated[float | None, Option(help="The step size, per weight.")] = None,
    epsilon: Annotated[float | None, Option(help="The probability of a random action.")] = None,
    decay: Annotated[bool, Option("--decay", help="Lower epsilon to 0 over the run.")] = False,
    gamma: Gamma = None,
    seed: Annotated[int, Option(min=0, help="Fixes the whole run.")] = 0,
    watch: Annotated[bool, Option("--watch", help="Watch it learn in a window.")] = False,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Record it as a GIF.")] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the agent.")] = None,
) -> None:
    """Train an agent, by default with the book's settings, and judge what it learned."""
    from rl_book.windows import open_window

    given = {"learning_rate": learning_rate, "epsilon": epsilon, "gamma": gamma}
    options = {name: value for name, value in given.items() if value is not None}
    instead = "use --gif FILE to record what was learned"
    with open_window("--watch", instead) if watch else nullcontext() as window:
        from rl_book.training import Request, train_and_report

        request = Request(env_id, agent, steps, episodes, options, decay, seed)
        train_and_report(request, window=window, gif=gif, save=save)


@app.command()
def play(
    env_id: Id,
    seed: Annotated[int | None, Option(min=0, help="Fixes the problem's luck.")] = None,
) -> None:
    """Play a problem with the keyboard, or tic-tac-toe against a trained agent."""
    from rl_book.windows import playing

    playing.play(env_id, seed)


@app.command()
def check(
    env_id: Id,
    file: Annotated[Path, Argument(metavar="FILE", help="The answer: .npy, JSON or CSV.")],
    kind: Annotated[
        str | None, Option("--as", metavar="KIND", help="policy, values or q-values.")
    ] = None,
    gamma: Gamma = None,
    tol: Annotated[float | None, Option(help="The loss or error to accept.")] = None,
    states: Annotated[str, Option(help="Which count: all, reachable or visited.")] = "all",
    policy: Annotated[
        str | None, Option(metavar="FILE", help="Expect this policy's values. Or: random.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Report as JSON.")] = False,
) -> None:
    """Judge a policy or a table of values. Exits with 0 if right, 1 if wrong, 2 if unreadable."""
    from rl_book.checking import check_file

    options = {"gamma": gamma, "tol": tol, "states": states.lower(), "policy": policy}
    raise typer.Exit(check_file(env_id, file, kind, as_json, **options))


@app.command()
def variant(
    env_id: Annotated[
        str, Argument(metavar="ID", help="A windy grid, maze, car rental or gambler.")
    ],
    seed: Annotated[int, Option(min=0, help="Fixes the variant, such as a student's number.")] = 0,
    out: Annotated[
        Path, Option(metavar="PATH", help="A folder to write to, or the .json file.")
    ] = Path("."),
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Make a homework variant: its file, its picture and an answer key."""
    from rl_book.homework import write_homework

    write_homework(env_id, seed, out, force)


@app.command()
def figure(
    names: Annotated[
        list[str], Argument(metavar="NAME...", help="Such as 6.3 or example-6.5; all; or list.")
    ],
    quick: Annotated[bool, Option("--quick", help="Fewer runs than the book's.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("figures"),
    file_format: Annotated[str, Option("--format", help="png, pdf or svg.")] = "png",
) -> None:
    """Make figures of the book, each with its data and settings."""
    from rl_book.plotting import write_figures

    write_figures(names, quick, out, file_format)


def main() -> None:
    try:
        app(prog_name="rl-book")
    except (ValueError, TypeError, ArithmeticError, RuntimeError, OSError) as error:
        sys.exit(f"rl-book: {error}")

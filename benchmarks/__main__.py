"""`python -m benchmarks [GROUP ...]` prints each ratio beside its target, as a Markdown table."""

import importlib
import sys

GROUPS = (
    "learning",
    "agents",
    "planning",
    "stepping",
    "vectors",
    "solvers",
    "experiments",
    "features",
    "figures",
)


def main(groups: list[str]) -> None:
    if unknown := set(groups) - set(GROUPS):
        sys.exit(f"no such group: {', '.join(unknown)}. Choose from {', '.join(GROUPS)}")
    for group in groups or GROUPS:
        print(f"\n### {group.capitalize()}\n")
        print("| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"benchmarks.{group}").rows():
            target = "" if row.target is None else f"{round(row.target, 2):g}"
            if row.target is not None and row.ratio < row.target:
                target += " (missed)"
            ratio = f"{row.ratio:.3g}" if row.ratio < 100 else f"{row.ratio:,.0f}"
            print(f"| {row.work} | {row.ours} | {row.against} | {ratio} | {target} |", flush=True)


main(sys.argv[1:])

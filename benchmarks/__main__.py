"""`python -m benchmarks [--write] [GROUP ...]` prints each ratio beside its target."""

import argparse
import subprocess
import sys

from benchmarks.page import PAGE, groups, with_table


def main() -> None:
    known = groups(PAGE.read_text("utf-8"))
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(known))
    parser.add_argument("--write", action="store_true", help=f"put the tables into {PAGE.name}")
    given = parser.parse_args()
    if unknown := set(given.groups) - set(known):
        parser.error(f"no such group: {', '.join(unknown)}. Choose from {', '.join(known)}")
    for group in given.groups or known:
        print(f"\n### {group.capitalize()}\n", flush=True)
        lines = measure(group)
        if given.write:
            PAGE.write_text(with_table(PAGE.read_text("utf-8"), group, lines), "utf-8")


def measure(group: str) -> list[str]:
    """The lines of a group's table, from a process whose memory no other group has used."""
    code = f"from benchmarks import {group}, timing; timing.print_table({group}.rows())"
    lines = []
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    if run.returncode:
        sys.exit(f"the group {group} failed")
    return lines


main()

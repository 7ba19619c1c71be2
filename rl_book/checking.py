"""`rl-book check`"""

import json
import sys
from pathlib import Path
from typing import Any

from rl_agents import AnswerReport, check_answer
from rl_book import problems

RIGHT, WRONG, UNREADABLE = range(3)

_KINDS = {
    "policy": "policy",
    "values": "values",
    "value": "values",
    "v": "values",
    "q-values": "q_values",
    "action-values": "q_values",
    "q": "q_values",
}


def check_file(typed: str, file: Path, kind: str | None, as_json: bool, **options: Any) -> int:
    """Print the report, and return the exit status. Only a verdict may give `WRONG`."""
    try:
        report = _report(typed, file, kind, options)
    except Exception as error:
        print(f"rl-book: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"passed": False, "error": str(error)}))
        return UNREADABLE
    print(report.to_json() if as_json else report)
    return RIGHT if report else WRONG


def _report(typed: str, file: Path, kind: str | None, options: dict[str, Any]) -> AnswerReport:
    if kind is not None:
        kind = _KINDS[problems.resolve(kind, _KINDS, "kind", "choose policy, values or q-values")]
    problem = problems.find(typed)
    env = problem.make()
    if not hasattr(env.unwrapped, "initial_state_distrib"):
        raise problem.refusal("has no finite model to check against")
    if options["gamma"] is None and not hasattr(env.unwrapped, "gamma"):
        raise problem.refusal("does not state a discount: pass --gamma")
    return check_answer(env, file, kind, **options)

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def page(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import page

    monkeypatch.setattr(page, "version", lambda name: "1")
    return page


def test_every_benchmark_has_a_table_on_the_page(page):
    modules = (ROOT / "benchmarks").glob("*.py")
    measuring = {path.stem for path in modules if "\ndef rows(" in path.read_text("utf-8")}
    assert set(page.groups(page.PAGE.read_text("utf-8"))) == measuring


def test_a_new_table_replaces_its_own_and_a_long_one_shows_its_misses(page):
    marks = "versions", "table: a", "table: b"
    old = "".join(f"Prose.\n<!-- {mark} -->\nold {mark}\n<!-- end -->\n" for mark in marks)
    lines = [
        *f"{page.HEAD}\n".splitlines(True),
        *["| fine | 2 |\n"] * 30,
        "| slow | 2 (missed) |\n",
    ]
    new = page.with_table(old, "a", lines)
    assert ("old table: a" in new, "old table: b" in new, new.count("Prose.")) == (False, True, 3)
    assert new.index("slow") < new.index("All 31 rows") < new.index("fine")
    assert page.with_table(new, "a", lines) == new

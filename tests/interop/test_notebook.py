from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "windy_grid.ipynb"


def test_the_notebook_runs_in_a_real_kernel_without_a_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=120).execute()
    *pictures, film, answer, learner = (
        output for cell in notebook.cells for output in cell.get("outputs", ())
    )
    assert ["image/png" in picture.data for picture in pictures] == [True] * 3
    assert "data:image/gif" in film.data["text/html"]
    assert answer.text.startswith("PASS")
    assert learner.text.startswith("FAIL")
    assert "truncated" in learner.text

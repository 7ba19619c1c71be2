import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def last(table, *columns):
    return [table[column][-1] for column in columns]


def test_baird_diverges_with_samples_and_without():
    data = FIGURES["11.2"]().data
    expected = last(data["expected"], "w1", "w7", "w8")
    assert expected == pytest.approx([114.434, 6.850, 335.001], abs=1e-3)
    assert data["sampled"]["w8"][-1] > 100


def test_q_learning_diverges():
    solid = FIGURES["exercise-11.3"]().data["solid"]
    assert solid["w8"][-1] > 2 * solid["w8"][1000] > 10 * solid["w8"][0]


def test_tdc_removes_the_projected_error_but_not_the_value_error():
    data = FIGURES["11.5"]().data
    ends = last(data["expected"], "w1", "w7", "w8", "root VE", "root PBE")
    assert ends == pytest.approx([2.135, 6.628, -2.338, 1.935, 0.007], abs=2e-3)
    assert last(data["sampled"], "root VE", "root PBE") == pytest.approx([1.935, 0], abs=0.4)


def test_emphatic_td_finds_the_true_values():
    ends = last(FIGURES["11.6"]().data["expected"], "w1", "w7", "w8", "root VE")
    assert ends == pytest.approx([1.692, 6.769, -3.385, 0], abs=2e-3)


def test_w_grows_by_the_books_factors():
    sampled, fitted = (FIGURES[name]().data["weights"] for name in ("section-11.2", "example-11.1"))
    for gamma in 0.7, 0.99:
        powers = np.arange(31)
        assert sampled[f"gamma {gamma}"] == pytest.approx(10 * (0.9 + 0.2 * gamma) ** powers)
        assert fitted[f"gamma {gamma}"] == pytest.approx((gamma * 5.96 / 5) ** powers)


@pytest.mark.parametrize(("name", "is_misled"), [("11.2", [0, 0, 1]), ("11.3", [0, 1, 1])])
def test_residual_gradients_miss_the_true_values(name, is_misled):
    table = FIGURES[f"example-{name}"]().data["values"]
    limits = np.array([[0.5, 1, 0], [0.5, 0.75, 0.25]])[is_misled]
    assert np.transpose([table[f"{s} limit"] for s in "ABC"]) == pytest.approx(limits)
    assert np.transpose([table[s] for s in "ABC"]) == pytest.approx(limits, abs=0.05)
    assert table["TD error"][::2] == pytest.approx([1 / 8, 1 / 16])


def test_errors_differ_where_the_data_do_not():
    errors = FIGURES["section-11.6"]().data["errors"]
    assert errors["process 1"] == pytest.approx((errors["w"] - 1) ** 2)
    assert errors["process 2"] == pytest.approx(errors["process 1"] + 1)
    minima = FIGURES["example-11.4"]().data["minima"]
    at_zero = last(minima, "process 1, error at 0", "process 2, error at 0")
    assert at_zero == pytest.approx([0, 2 / 3])
    weights = last(minima, *(f"process {i}, w{state}" for i in (1, 2) for state in "AB"))
    assert weights == pytest.approx([0, 0, -1 / 3, 1 / 6], abs=2e-3)

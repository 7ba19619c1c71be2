"""The trace against the book's equations on whole vectors."""

import numpy as np
import pytest
from gymnasium.spaces import Discrete

from rl_agents import FeatureMatrix, TileCoding
from rl_agents.core.parts.features import make_encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.trace import KINDS, Trace
from rl_agents.core.parts.values import ActionValues

SPACE = Discrete(40)
REAL = FeatureMatrix(np.random.default_rng(0).normal(size=(40, 5)))
FEATURES = {
    "table": None,
    "tiles": TileCoding(SPACE, 4, 20),
    "zeros and ones": FeatureMatrix(REAL.matrix > 0),
    "real": REAL,
}


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_trace_follows_the_equations(name, kind):
    encoder = make_encoder(SPACE, FEATURES[name], 3, 2)
    if name == "real" and kind in ("replacing", "clearing"):
        with pytest.raises(ValueError, match="binary features"):
            Trace(encoder, 2, kind)
        return
    trace, q = Trace(encoder, 2, kind), ActionValues(encoder, 2, 0.0, Rng())
    z, w = np.zeros((2, *q.weights.shape))
    rng = np.random.default_rng(1)
    for _ in range(300):
        state, action = int(rng.integers(40)), int(rng.integers(2))
        factor = rng.choice([0, 0.01, 0.9, 1, 3], p=[0.02, 0.1, 0.6, 0.2, 0.08])
        x = np.zeros_like(z)
        encoder.add(x, state, action, 1.0)
        z *= factor
        if kind == "clearing":
            z[x.any(axis=1)] = 0
        if kind in ("replacing", "clearing"):
            z[x == 1] = 1
        else:
            z += (1 - (kind == "dutch") * 0.1 * (z * x).sum()) * x
        change = rng.normal()
        w += change * z
        trace.decay(factor)
        trace.visit(state, action, 0.1)
        trace.apply(q, change)
        np.testing.assert_allclose(trace.array, z, atol=1e-7)
        assert trace.inner(q) == pytest.approx((z * w).sum(), abs=1e-5)
    np.testing.assert_allclose(q.weights, w, atol=1e-7)
    trace.clear()
    assert not trace.array.any()


@pytest.mark.parametrize(("cutoff", "fewest", "most"), [(1e-10, 34, 38), (0, 500, 500)])
def test_only_negligible_traces_are_dropped(cutoff, fewest, most):
    trace = Trace(make_encoder(Discrete(500), None, 3, 1), 1, cutoff=cutoff)
    for state in range(500):
        trace.decay(0.5)
        trace.add(state, 0, 1.0)
    assert fewest <= trace.n_live == np.count_nonzero(trace.array) <= most

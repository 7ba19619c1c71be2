"""The functions that linear features can express, under a weighting of states (section 11.4)."""

import numpy as np

from rl_agents.exact.mdp import EPSILON, Floats


class Subspace:
    """An orthonormal basis for the features, without any that repeat or are never seen.

    Equations written in it stay well conditioned, as those of raw polynomials do not.
    """

    def __init__(self, features: Floats, weighting: Floats) -> None:
        self._weighting = weighting
        weighted = np.sqrt(weighting)[:, None] * features
        _, scales, directions = np.linalg.svd(weighted, full_matrices=False)
        kept = scales > scales[0] * EPSILON * max(features.shape)
        self._scales = scales[kept]
        self.to_weights = directions[kept].T / self._scales  # (features, rank)
        self.basis = features @ self.to_weights  # (states, rank)

    def coordinates(self, functions: Floats) -> Floats:
        """The projection of a function of the state, or of each column, in terms of the basis."""
        return (self.basis.T * self._weighting) @ functions

    def is_stable(self, matrix: Floats) -> bool:
        """Whether small steps w += b - A w converge, given A in terms of the basis."""
        if np.linalg.eigvalsh(matrix + matrix.T).min(initial=1) > 1e-12:
            return True  # positive definite, however the features are scaled
        rates = np.linalg.eigvals(self._scales[:, None] * matrix * self._scales)
        singular = np.linalg.svd(matrix, compute_uv=False).min() < 1e-12
        return not singular and bool((rates.real > 1e-12 * abs(rates)).all())

"""What linear function approximation can reach, worked out from the model (chapters 9 and 11)."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import linalg

from rl_agents.core import checks
from rl_agents.exact.approximation import read_approximation
from rl_agents.exact.equations import Equations
from rl_agents.exact.mdp import MAX_NUMBERS, Floats, name_states, states_of
from rl_agents.exact.optimum import chain_values
from rl_agents.exact.problem import read_problem
from rl_agents.exact.projection import Subspace


class LinearAnalysis:
    """Exact errors and limits of estimating a policy's values as w . x(s).

    What you leave out is taken from the env, where it carries it. Each error is a mean square,
    and takes one weight vector or a stack of them.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        features: Such as `TileCoding(...)`, or a (states, features) array. With a (states,
            actions, features) array, action values are estimated.
        target_policy: The policy to evaluate, as for `policy_value`.
        behaviour_policy: The policy whose visits weight the states. If you pass a target policy,
            by default that one.
        gamma: The discount.
        weighting: "uniform", or a weight per state, in place of the visits.
        initial_weights: Where sweeps start. Of equally good solutions, the nearest is returned.
        interest: How much each state matters to the emphatic methods. By default 1.

    Attributes:
        features: The feature vector of each state. A terminal state's is 0.
        distribution: The weight mu of each state. They sum to 1.
    """

    def __init__(
        self,
        env: Any,
        features: Any = None,
        *,
        target_policy: Any = None,
        behaviour_policy: Any = None,
        gamma: float | None = None,
        weighting: ArrayLike | None = None,
        initial_weights: ArrayLike | None = None,
        interest: ArrayLike | None = None,
    ) -> None:
        problem = read_problem(env)

        def or_carried(given: Any, name: str) -> Any:
            return problem.carried(name) if given is None else given

        if target_policy is None:
            behaviour_policy = or_carried(behaviour_policy, "behaviour_policy")
        if features is None or features is problem.carried("features"):
            initial_weights = or_carried(initial_weights, "initial_weights")
        self.gamma = problem.discount(gamma)
        self._given = given = read_approximation(
            problem,
            or_carried(features, "features"),
            or_carried(target_policy, "target_policy"),
            behaviour_policy,
            weighting,
        )
        self._x, self._mu, self._chain = given.features, given.weighting, given.chain
        self.features, self.distribution = given.shown(self._x), given.shown(self._mu)
        self.initial_weights = np.zeros(self._x.shape[1])
        if initial_weights is not None:
            shape = self.initial_weights.shape
            self.initial_weights = checks.array("initial_weights", initial_weights, shape)
        interest = or_carried(interest, "interest")
        interest = problem.state_values("interest", 1.0 if interest is None else interest)
        if interest.min() < 0:
            raise ValueError("interest must not be negative")
        self._interest = interest.repeat(len(self._mu) // len(interest))
        self._rewards, self._onward = (
            self._chain.rewards[:, 0],
            self.gamma * self._chain.transitions,
        )

    @property
    def values(self) -> Floats:
        """The target policy's true values."""
        return self._given.shown(self._values)

    def value_error(self, weights: ArrayLike) -> Any:
        """The distance from the true values (equation 9.1)."""
        return np.square(self._checked(weights) @ self._x.T - self._seen_values) @ self._mu

    def bellman_error(self, weights: ArrayLike) -> Any:
        """The size of the expected TD errors (equation 11.19)."""
        return np.square(self._expected_errors(self._checked(weights))) @ self._mu

    def projected_bellman_error(self, weights: ArrayLike) -> Any:
        """The part of the Bellman error that the features can express (equation 11.22)."""
        errors = self._expected_errors(self._checked(weights))
        return np.square(self._space.coordinates(errors.T)).sum(axis=0)

    def td_error(self, weights: ArrayLike) -> Any:
        """The size of the TD errors themselves (section 11.5)."""
        shares, x, next_x, rewards, variances = self._given.steps()
        errors = rewards + self._checked(weights) @ (self.gamma * next_x - x).T
        return (np.square(errors) + variances) @ shares

    def best_fit(self) -> Floats:
        """The weights of least value error, which gradient Monte Carlo finds."""
        return self._least_squares(self._x, self._seen_values, self._mu)

    def least_bellman_error(self) -> Floats:
        """The weights that the residual-gradient method finds (section 11.5)."""
        return self._least_squares(self._differences, self._rewards, self._mu)

    def least_td_error(self) -> Floats:
        """The weights that the naive residual-gradient method finds (section 11.5)."""
        shares, x, next_x, rewards, _ = self._given.steps()
        return self._least_squares(x - self.gamma * next_x, rewards, shares)

    def td_fixed_point(
        self, *, n_steps: int = 1, trace_decay: float = 0.0, emphatic: bool = False
    ) -> Floats:
        """The weights at which the expected TD update is 0 (equation 9.12).

        The options give n-step TD, TD(lambda) and their emphatic forms.
        """
        space, matrix, vector = self._td_system(n_steps, trace_decay, emphatic)
        step = np.linalg.lstsq(matrix, vector, rcond=1e-12)[0]
        if not np.allclose(matrix @ step, vector, rtol=0, atol=1e-6 * abs(vector).max(initial=0)):
            raise ValueError("TD has no fixed point here: no weights make its expected update 0")
        return self.initial_weights + space.to_weights @ step

    def is_stable(
        self, *, n_steps: int = 1, trace_decay: float = 0.0, emphatic: bool = False
    ) -> bool:
        """Whether expected TD reaches that fixed point from any weights, in small enough steps."""
        space, matrix, _ = self._td_system(n_steps, trace_decay, emphatic)
        return space.is_stable(matrix)

    def semi_gradient_dp(self, learning_rate: float, sweeps: int) -> Floats:
        """Expected TD(0) updates of all states at once (section 11.2).

        Like the methods below, it returns the first weights and those after each sweep.
        """
        alpha = checks.number("learning_rate", learning_rate, 0)
        return self._run(lambda w: alpha * (self._mu * self._expected_errors(w)) @ self._x, sweeps)

    def fitted_dp(self, sweeps: int) -> Floats:
        """Each sweep takes the best fit to the expected one-step returns (Example 11.1)."""
        space = self._space
        return self._run(
            lambda w: space.to_weights @ space.coordinates(self._expected_errors(w)), sweeps
        )

    def expected_tdc(
        self, learning_rate: float, secondary_learning_rate: float, sweeps: int
    ) -> Floats:
        """Expected updates of TD with gradient correction (section 11.7)."""
        alpha = checks.number("learning_rate", learning_rate, 0)
        beta = checks.number("secondary_learning_rate", secondary_learning_rate, 0)
        x, next_x, v = self._x, self._onward @ self._x, np.zeros(self._x.shape[1])

        def step(w: Floats) -> Floats:
            errors, predicted = self._mu * self._expected_errors(w), self._mu * (x @ v)
            v[:] += beta * (errors - predicted) @ x
            return alpha * (errors @ x - predicted @ next_x)

        return self._run(step, sweeps)

    def expected_emphatic_td(self, learning_rate: float, sweeps: int) -> Floats:
        """Expected updates of one-step Emphatic TD, whose emphasis builds up from 0 (11.8)."""
        alpha = checks.number("learning_rate", learning_rate, 0)
        emphasis, backward = np.zeros(len(self._mu)), self._onward.T

        def step(w: Floats) -> Floats:
            emphasis[:] = backward @ emphasis + self._mu * self._interest
            return alpha * (emphasis * self._expected_errors(w)) @ self._x

        return self._run(step, sweeps)

    @cached_property
    def _values(self) -> Floats:
        return chain_values(self._chain, self.gamma)

    @cached_property
    def _seen_values(self) -> Floats:
        values = np.where(self._mu > 0, self._values, 0)
        if np.isinf(values).any():
            trapped = states_of(np.isinf(values).reshape(self._given.shape[0], -1))
            raise ValueError(f"the target policy is worth minus infinity in {name_states(trapped)}")
        return values

    @cached_property
    def _space(self) -> Subspace:
        return Subspace(self._x, self._mu)

    @cached_property
    def _differences(self) -> Floats:
        """x - gamma E[x'], per state."""
        return self._x - self._onward @ self._x

    def _expected_errors(self, weights: Floats) -> Floats:
        return self._rewards - weights @ self._differences.T

    def _checked(self, weights: ArrayLike) -> Floats:
        given = np.asarray(weights, float)
        if given.ndim not in (1, 2) or given.shape[-1:] != self.initial_weights.shape:
            n = len(self.initial_weights)
            raise ValueError(f"weights must have shape ({n},) or (any, {n}), not {given.shape}")
        return given

    def _least_squares(self, inputs: Floats, targets: Floats, weighting: Floats) -> Floats:
        root, errors = np.sqrt(weighting), targets - inputs @ self.initial_weights
        return self.initial_weights + np.linalg.lstsq(root[:, None] * inputs, root * errors)[0]

    def _td_system(
        self, n_steps: int, trace_decay: float, emphatic: bool
    ) -> tuple[Subspace, Floats, Floats]:
        """A and b of equation 9.11, in the subspace's terms and counted from the first weights."""
        n = checks.count("n_steps", n_steps, 1, 10_000)
        decay = checks.number("trace_decay", trace_decay, 0, 1)
        if n > 1 and decay:
            raise ValueError("pass n_steps or trace_decay, not both")
        space = Subspace(self._x, self._emphasis(n, decay)) if emphatic else self._space
        # A longer return's error is a discounted sum of the one-step errors along the way.
        errors = self._expected_errors(self.initial_weights)
        total = later = np.column_stack([space.basis - self._onward @ space.basis, errors])
        for _ in range(n - 1):
            later = self._onward @ later
            total = total + later
        if decay:
            traced = Equations(self._chain, self.gamma * decay)
            total = np.column_stack([traced.values(column)[0] for column in total.T])
        system = space.coordinates(total)
        return space, system[:, :-1], system[:, -1]

    def _emphasis(self, n_steps: int, trace_decay: float) -> Floats:
        """mu(s) times the expected emphasis M (sections 9.11 and 12.11)."""
        chain, interest = self._chain, self._mu * self._interest
        leaps = chain.chain(linalg.matrix_power(chain.transitions, n_steps), chain.rewards)
        followed = Equations(leaps, self.gamma**n_steps).visits(interest)
        return trace_decay * interest + (1 - trace_decay) * followed

    def _run(self, step: Callable[[Floats], Floats], sweeps: int) -> Floats:
        sweeps = checks.count("sweeps", sweeps, 0, MAX_NUMBERS // len(self.initial_weights))
        weights = np.tile(self.initial_weights, (sweeps + 1, 1))
        with np.errstate(over="ignore", invalid="ignore"):  # divergence is often the point
            for k in range(sweeps):
                weights[k + 1] = weights[k] + step(weights[k])
        return weights

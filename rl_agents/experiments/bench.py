"""Runs some seeds of one setting, by the fastest way that gives the same numbers."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rl_agents.core import envs
from rl_agents.core.agent import Agent
from rl_agents.core.compiling.structs import Struct, is_library
from rl_agents.core.running.world import World
from rl_agents.experiments import gauges
from rl_agents.experiments.any_agent import Watched
from rl_agents.experiments.measures import Attribute, Info, Probe, RmsError
from rl_agents.experiments.own_agents import RecordingLoop
from rl_agents.experiments.plan import Plan
from rl_agents.experiments.recorder import Recorder
from rl_agents.experiments.settings import Case
from rl_agents.experiments.tally import Tally, Totals

_MOST_UNUSED_BYTES = 50_000_000
_BYTES_PER_STRUCT = 4000  # besides its arrays


@dataclass(frozen=True)
class Way:
    """How a setting runs, and the shape of each of its measures."""

    shapes: list[tuple[int, ...]]
    is_in_loop: bool  # recorded by our loop, and not by watching the env
    is_together: bool  # one agent and env serve all seeds
    in_python: tuple[str, ...]  # the probes that compiled code cannot take

    @property
    def sizes(self) -> list[int]:
        return list(map(math.prod, self.shapes))

    @property
    def is_fast(self) -> bool:
        return self.is_together and not self.in_python


class _Site:
    """An env, with what we have worked out about it."""

    def __init__(self, case: Case, seed: int) -> None:
        self.recipe, self._make = case.env, partial(case.make_env, seed)
        self.env = self._make()
        self._spare: envs.Env | None = None
        self._truths: dict[Any, gauges.Truth] = {}
        self._views: dict[bool, dict[str, Any] | None] = {}
        self._unused: dict[Case, Agent] = {}
        self._unused_bytes = 0

    def keep(self, case: Case, agent: Agent) -> None:
        """Save a new agent for its setting's runs: making it takes as long as twenty short ones."""
        if self._unused_bytes < _MOST_UNUSED_BYTES:
            self._unused[case] = agent
            self._unused_bytes += sum(map(_bytes, agent.structs()))

    def new_agent(self, case: Case, seed: int) -> Agent:
        agent = self._unused.pop(case, None)
        return case.make_agent(self.env, seed) if agent is None else agent

    @property
    def spare(self) -> envs.Env:
        if self._spare is None:
            self._spare = self._make()
        return self._spare

    def truth(self, measure: RmsError, agent: Any) -> gauges.Truth:
        if (key := gauges.truth_key(measure, agent)) not in self._truths:
            self._truths[key] = gauges.find_truth(measure, agent, self.env)
        return self._truths[key]

    def views(self, agent: Agent) -> dict[str, Any] | None:
        """The `info` fields that compiled code can read. None if the env has no compiled step."""
        if (key := bool(agent.reset_options)) not in self._views:
            world = World(self.env, agent._incoming, may_go_direct=True)
            world.close()
            offers = []
            for seed in (0, 1) if world._may_go_direct else ():
                self.env.reset(seed=seed)
                inner: Any = self.env.unwrapped
                offers.append(inner.compiled_step(**agent.reset_options or {}))
            self._views[key] = _lasting_views(*offers) if offers and all(offers) else None
        return self._views[key]

    def close(self) -> None:
        for env in (self.env, self._spare):
            if env is not None:
                env.close()


def _bytes(struct: Struct) -> int:
    return _BYTES_PER_STRUCT + sum(getattr(part, "nbytes", 0) for part in struct._held.values())


def _lasting_views(offer: Any, later_offer: Any) -> dict[str, Any]:
    views, later = (getattr(each, "info", {}) for each in (offer, later_offer))
    return {
        name: view
        for name, view in views.items()
        if view.dtype in (np.int64, np.float64) and np.may_share_memory(view, later.get(name))
    }


class Bench:
    """Keeps the last env, which the next setting is likely to share.

    `between` is called every so often while compiled code runs.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.between: Callable[[], None] = lambda: None
        self._recorder: Recorder | None = None
        self._site: _Site | None = None

    def close(self) -> None:
        if self._site is not None:
            self._site.close()
            self._site = None

    def examine(self, case: Case, seed: int) -> Way:
        """Make the setting's agent once, so that any fault shows before the study starts."""
        plan, site = self.plan, self._shared_site(case, seed)
        agent = case.make_agent(site.env, seed)
        is_ours = isinstance(agent, Agent)
        if is_ours:
            agent._check_goal(plan.steps, plan.episodes)
        elif not callable(getattr(agent, "learn", None)):
            raise TypeError(f"an agent needs a learn method, and {type(agent).__name__} has none")
        elif plan.steps is None:
            raise ValueError(f"{type(agent).__name__}.learn counts steps: pass steps= as well")
        is_in_loop = is_ours and not (agent._has_own_steps() or agent.num_timesteps)
        is_in_loop = is_in_loop and agent.env is site.env
        views = site.views(agent) if is_in_loop else None
        shapes, in_python, has_weights = [], [], False
        for name, measure in plan.measures.items():
            shape: tuple[int, ...] = ()
            is_compiled = True
            if isinstance(measure, Info):
                is_in_loop = is_in_loop and measure.field in (views or ())
            elif isinstance(measure, RmsError):
                site.truth(measure, agent)
                is_compiled = gauges.has_plain_values(agent)
            elif isinstance(measure, Probe):
                shape = measure.shape(agent, site.spare, seed)
                is_compiled = is_ours and measure == Attribute("weights") and not has_weights
                is_compiled = is_compiled and gauges.has_live_weights(agent)
                has_weights |= is_compiled
            shapes.append(shape)
            in_python += [] if is_compiled else [name]
        if not is_in_loop:
            in_python = [name for name, m in plan.measures.items() if isinstance(m, Probe)]
        # Anything else may hold state that we cannot put back, or depend on the seed.
        is_together = (
            is_in_loop
            and views is not None
            and case.agent.factory is type(agent)
            and is_library(type(agent))
            and agent.weights_are_live
            and not (case.env.uses_seed() or case.agent.uses_seed())
        )
        way = Way(shapes, is_in_loop, is_together, tuple(in_python))
        if way.is_fast:
            site.keep(case, agent)
        return way

    def run(self, case: Case, way: Way, seeds: Sequence[int]) -> Totals:
        plan = self.plan
        if self._recorder is None or self._recorder.sizes != way.sizes:
            self._recorder = Recorder(plan, way.sizes)
        recorder = self._recorder
        n_points, n_columns = recorder.rows.shape
        tally = Tally(n_points, n_columns, len(seeds) if plan.keep_runs else 0)
        if way.is_together:
            self._run_in_loop(case, way, self._shared_site(case, seeds[0]), seeds, recorder, tally)
            return tally.totals()
        for seed in seeds:
            with ExitStack() as stack:
                site = _Site(case, seed)
                stack.callback(site.close)
                if not case.env.uses_seed():
                    site._truths = self._shared_site(case, seed)._truths
                if way.is_in_loop:
                    self._run_in_loop(case, way, site, [seed], recorder, tally)
                else:
                    self._run_watched(case, way, site, seed, recorder, tally)
        return tally.totals()

    def _shared_site(self, case: Case, seed: int) -> _Site:
        if self._site is None or self._site.recipe is not case.env:
            self.close()
            self._site = _Site(case, seed)
        return self._site

    def _run_in_loop(
        self,
        case: Case,
        way: Way,
        site: _Site,
        seeds: Sequence[int],
        recorder: Recorder,
        tally: Tally,
    ) -> None:
        plan, agent = self.plan, site.new_agent(case, seeds[0])
        truths, weights_column = {}, gauges.NO_COLUMN
        for name, measure in plan.measures.items():
            if isinstance(measure, RmsError) and name not in way.in_python:
                truths[recorder.starts[name]] = site.truth(measure, agent)
            elif isinstance(measure, Probe) and name not in way.in_python:
                weights_column = recorder.starts[name]
        gauge = gauges.Gauges(agent, truths, weights_column)
        needs_python = plan.until is not None or bool(way.in_python)
        listed = np.array(seeds, np.int64)
        loop = RecordingLoop(agent, listed, recorder, gauge, tally, needs_python=needs_python)
        if recorder.fields:
            views = site.views(agent) or {}
            loop.read_infos_from([views[info.field] for info in recorder.fields])
        loop.most_steps, loop.last_episode = agent._check_goal(plan.steps, plan.episodes)
        loop.longest_episode = plan.longest_episode
        loop.must_stop_early = plan.until is not None
        loop.drive(partial(self._look, way, site, recorder, agent), self.between)
        agent._warn(loop.any_inexact)

    def _run_watched(
        self, case: Case, way: Way, site: _Site, seed: int, recorder: Recorder, tally: Tally
    ) -> None:
        env = Watched(site.env, self.plan, recorder, seed)
        agent = case.make_agent(env, seed)
        diverged = env.train(agent, partial(self._look, way, site, recorder, agent, seed))
        n_rows = recorder.n_rows
        if self.plan.until is not None and not env.is_stopped:
            n_rows = min(n_rows, len(recorder.points) - 1)
        tally.call("add", recorder.numbers, n_rows, diverged)

    def _look(self, way: Way, site: _Site, recorder: Recorder, agent: Any, seed: int) -> bool:
        """Take the probes that need Python, and return whether the run should stop."""
        plan = self.plan
        is_counted = recorder.due >= recorder.first_averaged
        for (name, measure), shape in zip(plan.measures.items(), way.shapes, strict=True):
            if is_counted and name in way.in_python and isinstance(measure, Probe):
                if isinstance(measure, RmsError):
                    value = np.array(site.truth(measure, agent).error(agent))
                else:
                    value = np.asarray(measure.read(agent, site.spare, seed), float)
                if value.shape != shape:
                    raise ValueError(f"{name} had shape {shape} at first, and now {value.shape}")
                start = recorder.starts[name]
                recorder.sums[start : start + value.size] += value.ravel()
        recorder.take()
        if should_stop := bool(plan.until and plan.until(agent)):
            recorder.hold()
        return should_stop

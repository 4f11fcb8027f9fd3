"""Measures each case in the process that it needs.

The processes of probes import this module, so it imports the peers only when it has a race."""

from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any

from . import release
from .child import Child
from .model import Gauge, Race, Section, UnavailableError
from .results import Times


class Runner:
    def __init__(self, with_release: bool) -> None:
        self._with_release = with_release
        self._children: list[Child] = []

    def measure(self, section: Section, case: Race | Gauge) -> Any:
        if isinstance(case, Gauge):
            return case.read()
        if section.on_avx2:
            return self._avx2.call(_run_on_avx2, section.key, case.name)
        if section.with_jax:
            return self._jax.call(_run, section.key, case.name)
        from . import timing

        child = None if case.release_target is None else self._release
        return timing.run(case, child, partial(_find_race, section.key, case.name))

    def close(self) -> None:
        for child in self._children:
            child.close()

    @cached_property
    def _avx2(self) -> Child:
        from . import avx2

        return self._start(avx2.environment())

    @cached_property
    def _jax(self) -> Child:
        if not find_spec("jax"):
            raise UnavailableError("JAX is not installed")
        return self._start({"JAX_PLATFORMS": "cpu", "JAX_ENABLE_X64": "1"})

    @cached_property
    def _release(self) -> Child | None:
        if not self._with_release:
            return None
        try:
            # That process calls only opsmith, so torch need compile nothing there.
            return self._start(release.environment() | {"TORCHDYNAMO_DISABLE": "1"})
        except UnavailableError as reason:
            print(f"  The release is left out: {reason}.")
            return None

    def _start(self, environment: dict[str, str]) -> Child:
        self._children.append(Child(environment))
        return self._children[-1]


def _find_race(key: str, name: str) -> Race:
    from .sections import SECTIONS

    (section,) = (section for section in SECTIONS if section.key == key)
    (race,) = (case for case in section.cases if case.name == name)
    assert isinstance(race, Race)
    return race


def _run(key: str, name: str) -> Times:
    from . import timing

    return timing.run(_find_race(key, name))


def _run_on_avx2(key: str, name: str) -> Times:
    from . import avx2

    avx2.check()
    return _run(key, name)

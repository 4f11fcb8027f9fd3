"""Memory, start-up and growth. Each figure is taken in a fresh process."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, TypeVar

from .. import probes
from ..inputs import MILLION
from ..model import Gauge, Section

Reading = TypeVar("Reading")

# The results of these ops take 4 MiB and more, so one temporary would be far over this.
SPARE_MEBIBYTES = 1


def fresh(probe: Callable[..., Reading], *arguments: Any) -> Reading:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(probe, *arguments).result()


def spare_memory(op: str, shape: tuple[int, ...], arity: int, axis: int | None = None) -> Gauge:
    name = f"{op}, {' x '.join(f'{size:,}' for size in shape)}"
    read = partial(fresh, probes.spare_mebibytes, op, shape, arity, axis)
    return Gauge(name if axis is None else f"{name}, axis={axis}", read, "MiB", SPARE_MEBIBYTES)


def tenfold(name: str, probe: Callable[[int], probes.Cost], size: int) -> list[Gauge]:
    costs: list[probes.Cost] = []

    def growth(resource: str) -> float:
        if not costs:
            costs.extend(fresh(probe, each) for each in (size, 10 * size))
        small, large = (getattr(cost, resource) for cost in costs)
        return float(large / small)

    return [
        Gauge(f"{name}: time", partial(growth, "seconds"), "x", 12),
        Gauge(f"{name}: memory", partial(growth, "mebibytes"), "x", 12),
    ]


SECTIONS = [
    Section(
        "memory",
        "Memory beyond the result",
        "Growth of the peak resident size during one call, less the result. float32.",
        [
            spare_memory("haversine", (MILLION,), 4),
            spare_memory("swiglu", (MILLION,), 2),
            spare_memory("softmax", (512, 32_768), 1),
            spare_memory("layer_norm", (4096, 4096), 1),
            spare_memory("sum", (4096, 4096), 1, axis=0),
            Gauge("save 1 GiB", partial(fresh, probes.save_mebibytes), "MiB", 64),
            Gauge("load 1 GiB", partial(fresh, probes.load_mebibytes), "MiB", 64),
        ],
    ),
    Section(
        "startup",
        "Importing and building",
        "The best of three fresh processes. The op is the haversine of `examples/geo.yaml`.",
        [
            Gauge("import, after NumPy", probes.import_milliseconds, "ms", 50),
            Gauge("build one op, cold", partial(probes.build_milliseconds, False), "ms", 1500),
            Gauge("build one op, cached", partial(probes.build_milliseconds, True), "ms", 20),
        ],
    ),
    Section(
        "growth",
        "Ten times the work",
        "The cost of the larger size over that of the smaller. A freed result of up to 256 MiB is "
        "kept for the next call, so only the larger `exp` pays the system for fresh pages.",
        [
            *tenfold("exp, 16M to 160M elements", partial(probes.call_cost, "exp"), 16 * MILLION),
            *tenfold(
                "the same with `out=`",
                partial(probes.call_cost, "exp", into_out=True),
                16 * MILLION,
            ),
            *tenfold("sum, 16M to 160M elements", partial(probes.call_cost, "sum"), 16 * MILLION),
            *tenfold("build, 4 to 40 ops", probes.build_cost, 4),
        ],
    ),
    Section(
        "library",
        "Building the standard library",
        "Every op, dtype and CPU target, with an empty cache. Runs only when named.",
        [Gauge("clean build", probes.library_build_seconds, "s", 180)],
        by_default=False,
    ),
]

"""Memory, start-up and growth. Each figure is taken in a fresh process."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, TypeVar

from .. import probes, release
from ..inputs import MILLION
from ..model import MOST_SLOWDOWN, Gauge, Section

Reading = TypeVar("Reading")

# The results of these ops take 4 MiB and more, so one temporary would be far over this.
SPARE_MEBIBYTES = 1
LOOKUPS = MILLION  # both sizes are beyond the second cache


def fresh(probe: Callable[..., Reading], *arguments: Any) -> Reading:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(probe, *arguments).result()


def spare_memory(op: str, shape: tuple[int, ...], arity: int, axis: int | None = None) -> Gauge:
    name = f"{op}, {' x '.join(f'{size:,}' for size in shape)}"
    read = partial(fresh, probes.spare_mebibytes, op, shape, arity, axis)
    return Gauge(name if axis is None else f"{name}, axis={axis}", read, "MiB", SPARE_MEBIBYTES)


def reduction_memory(op: str, layout: str) -> list[Gauge]:
    read = partial(fresh, probes.reduction_mebibytes, op, layout)
    return [
        Gauge(f"{op}, {layout}, {size}M", partial(read, size * MILLION), "MiB", SPARE_MEBIBYTES)
        for size in (16, 160)
    ]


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


def startup_gauges(name: str, probe: Callable[..., float], limit: float) -> list[Gauge]:
    def slowdown() -> float:
        released = probe(**release.environment())
        return probe() / released

    return [
        Gauge(name, probe, "ms", limit),
        Gauge(f"{name}, over the release's time", slowdown, "x", MOST_SLOWDOWN),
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
        "reduction-memory",
        "Memory of a reduction over all axes",
        "Growth of the peak resident size during one call, at one size and at ten times that. "
        "The cast input is uint8, and the others are float32.",
        [
            *reduction_memory("mean", "cast"),
            *reduction_memory("sum", "strided"),
            *reduction_memory("var", "broadcast"),
            *reduction_memory("argmax", "transposed"),
        ],
    ),
    Section(
        "startup",
        "Importing and building",
        "The best of three fresh processes. "
        "The op is the haversine of `examples/geo.yaml`, and a build includes its first call.",
        [
            *startup_gauges("import, after NumPy", probes.import_milliseconds, 50),
            *startup_gauges("build one op, cold", partial(probes.build_milliseconds, False), 1500),
            *startup_gauges("build one op, cached", partial(probes.build_milliseconds, True), 20),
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
            *tenfold("2 cast tables by 1M to 10M indices", partial(probes.lookup_cost, 0), LOOKUPS),
            *tenfold("1M to 10M indices by 2 cast tables", partial(probes.lookup_cost, 1), LOOKUPS),
            *tenfold("build, 4 to 40 ops", probes.build_cost, 4),
        ],
    ),
    Section(
        "demo",
        "The demo on a fresh clone",
        "With an empty cache, and with pip's installs. Runs only when named.",
        [Gauge("make demo", probes.demo_seconds, "s", 60)],
        by_default=False,
    ),
    Section(
        "library",
        "Building the standard library",
        "Every op, dtype and CPU target, with an empty cache. Runs only when named.",
        [Gauge("clean build", probes.library_build_seconds, "s", 180)],
        by_default=False,
    ),
]

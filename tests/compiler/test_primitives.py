"""Each target's definition of every primitive, against its meaning in NumPy."""

import os
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support.vector_targets import TARGETS

from codegen.dtypes import BOOL
from codegen.ir.meanings import Address, evaluate, numpy_type
from codegen.ir.primitives import HANDWRITTEN, primitives
from codegen.ir.vectors import MASKS, VectorType

PRIMITIVES = [each for each in primitives().values() if each not in HANDWRITTEN]
EFFORT = int(os.environ.get("PRIMITIVE_EFFORT", "1"))
MEMORY_BYTES = 256
CASE = np.dtype(
    [
        *((name, "i8") for name in ("primitive", "at_end", "offset", "has_fma")),
        ("args", "u1", (4, 64)),
        ("result", "u1", 64),
        ("memory", "u1", MEMORY_BYTES),
    ]
)
# They have algorithms of their own on some target, so they get more cases.
INTRICATE = """convert narrow scale exponent mantissa floor ceil trunc round round_to_float16
    round_to_bfloat16""".split()  # noqa: SIM905


def c_argument(dtype, position):
    place = f"c->args[{position}]"
    return (
        f"load_{dtype}({place})" if dtype in MASKS.values() else f"OPSMITH_AT({dtype.c}, {place})"
    )


def c_call(primitive, args):
    call = f"{primitive.name}({', '.join(['p'] * bool(primitive.memory) + args)})"
    if primitive.operator:
        call = primitive.operator.join(args) if len(args) == 2 else primitive.operator + args[0]
    if primitive.returns in MASKS.values():
        return f"store_{primitive.returns}(c->result, {call});"
    if primitive.returns:
        return f"OPSMITH_AT({primitive.returns.c}, c->result) = {call};"
    return f"{call};"


def c_function(primitive):
    args = [c_argument(dtype, k) for k, dtype in enumerate(primitive.parameters)]
    body = c_call(primitive, args)
    if "strided" in primitive.family:  # some strides have code of their own, if they are constants
        for stride in ("-1", "2") if primitive.family == "load_strided" else ("-1",):
            special = c_call(primitive, [*args[:-2], stride, args[-1]])
            body = f"if ({args[-2]} == {stride}) {special} else {body}"
    return f"static void run_{primitive.name}(test_case *c, void *p) {{ (void)p; {body} }}"


def c_calls():
    table = (f'{{"{each.name}", run_{each.name}}},' for each in PRIMITIVES)
    head = "static const struct { const char *name; void (*run)(test_case *, void *); } calls[] = {"
    return "\n".join([*map(c_function, PRIMITIVES), head, *table, "};\n"])


@cache
def samples(dtype):
    """Edge values, and as many others."""
    random = np.random.default_rng(0)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        info = np.finfo(dtype)
        powers = [-25, -24, -14, 0, 7, 8, 15, 16, 22, 23, 24, 31, 32, 51, 52, 53, 62, 63, 64]
        edges = [0, 0.5, 1.5, 2.5, 127, 150, 260, 1023, 1075, 2080, 65504, 65520, np.inf, np.nan]
        edges += [1 + odd * 2.0**-cut for odd in (1, 3) for cut in (8, 11, 24)]
        edges += [info.smallest_subnormal, info.tiny, info.max, *np.exp2(powers)]
        exact = np.array(edges, dtype)
        with np.errstate(all="ignore"):
            near = np.concatenate([exact, np.nextafter(exact, 0), np.nextafter(exact, np.inf)])
        plain = random.normal(size=200) * np.exp2(random.choice([0, 0, 3, 7, 30, 60], 200))
        values = np.concatenate([near, -near, plain.astype(dtype)])
    else:
        powers = [1 << bit for bit in range(8 * dtype.itemsize)]
        edges = [power + step for power in powers for step in (-1, 0, 1)]
        # Just past a tie of float32, by less than float64 can tell.
        edges += [power + (power >> 24) + step for power in powers[24:] for step in (0, 1)]
        near = np.array(edges, np.uint64).astype(dtype)
        values = np.concatenate([near, -near])
    return np.concatenate([values, np.frombuffer(random.bytes(100 * dtype.itemsize), dtype)])


def draw(random, pool, count):
    return pool[random.integers(len(pool), size=count)]


def draw_mask(random, count, turn):
    if turn % 4 == 3:
        return np.arange(count) == random.integers(-1, count)
    return random.random(count) < (1, 0.5, 0.8)[turn % 4]


def allowed(primitive, position, pool):
    """The values for which the primitive promises something."""
    family, returns = primitive.family, primitive.returns
    if family.startswith("shift") and position == 1:
        return np.arange(returns.bits, dtype=pool.dtype)
    if family == "divide" and returns.is_integer and position == 1:
        return pool[pool != 0]
    if family in ("convert", "narrow") and pool.dtype.kind == "f" and returns.is_integer:
        least, greatest = returns.limits
        return pool[[least - 1 < x < greatest + 1 for x in pool.tolist()]]
    return pool


def draw_arguments(random, primitive, vector_bytes, turn):
    main = next(t for t in (primitive.returns, *primitive.parameters) if isinstance(t, VectorType))
    lanes, family, args = 8 * vector_bytes // main.bits, primitive.family, []
    for position, dtype in enumerate(primitive.parameters):
        count, is_stored = 8 * vector_bytes // dtype.bits, primitive.stores and position == 0
        pool = allowed(primitive, position, samples(numpy_type(dtype)))
        if dtype in MASKS.values():
            mask = draw_mask(random, count, int(random.integers(4)) if position else turn)
            mask[-1] |= family == "first_lane"
            args.append(mask)
        elif family in ("gather", "scatter") and not is_stored:
            args.append(random.integers(-9, 9, count))
        elif isinstance(dtype, VectorType):
            values = draw(random, pool, count)
            if position and args[0].dtype == values.dtype and "equal" in family:
                values[::2] = args[0][::2]
            args.append(values)
        elif family == "splat":
            args.append(draw(random, pool, 1)[0])
        elif "strided" in family:
            args.append(np.int64([-1, 2, -3, 0][turn % 4]))
        else:
            counts = [lanes, lanes - 1, 0, -(2**63), 2**63 - 1, lanes + 1, 1]
            args.append(np.int64(counts[turn] if turn < 7 else random.integers(lanes)))
    return args


def reach(primitive, args, vector_bytes):
    """The first and last element that the primitive may touch, counted from its address."""
    family = primitive.family
    lanes = np.arange(8 * vector_bytes // (primitive.returns or primitive.parameters[0]).bits)
    if family == "lookup":
        places = np.arange(1024 // primitive.memory.bits)
    elif family in ("gather", "scatter"):
        places = np.concatenate(args[primitive.stores : -1])[args[-1]]
    elif "first" in family:
        places = lanes[lanes < args[-1]]
    elif "strided" in family:
        places = (lanes * args[-2])[args[-1]]
    else:
        places = lanes[args[-1]] if family.endswith("_if") else lanes
    return (places.min(), places.max()) if len(places) else (0, -1)


def memory_type(primitive):
    memory = primitive.memory
    return np.dtype(f"uint{memory.bits}" if memory.is_half or memory is BOOL else memory.numpy)


@cache
def make_cases(vector_bytes):
    """The selected lanes of every access end or begin at an unreadable page."""
    random = np.random.default_rng(vector_bytes)
    turns = [
        (index, turn)
        for index, each in enumerate(PRIMITIVES)
        for turn in range(
            EFFORT * (100 if each.family in INTRICATE else 2 if each.operator else 12)
        )
    ]
    cases, arguments = np.zeros(len(turns), CASE), []
    for case, (index, turn) in zip(cases, turns):
        primitive = PRIMITIVES[index]
        args = draw_arguments(random, primitive, vector_bytes, turn)
        arguments.append(args)
        case["primitive"] = index
        for slot, arg in zip(case["args"], args):
            slot[: arg.nbytes] = np.atleast_1d(arg).view(np.uint8)
        if primitive.memory:
            dtype = memory_type(primitive)
            length = MEMORY_BYTES // dtype.itemsize
            first, last = reach(primitive, args, vector_bytes)
            case["at_end"] = random.random() < 0.7
            case["offset"] = (length - 1 - last if case["at_end"] else -first) * dtype.itemsize
            parts = dtype.type().real.dtype
            case["memory"] = draw(random, samples(parts), MEMORY_BYTES // parts.itemsize).view("u1")
            if primitive.memory is BOOL:
                case["memory"] *= random.random(length) < 0.5
    return cases, arguments


def is_same(primitive, actual, expected):
    """Bit for bit, except that arithmetic may give any NaN."""
    if actual.tobytes() == expected.tobytes():
        return True
    if actual.dtype.kind != "f" or primitive.memory or "float16" in primitive.name:
        return False
    is_nan = np.isnan(expected)
    return np.isnan(actual[is_nan]).all() and is_same_bits(actual[~is_nan], expected[~is_nan])


def is_same_bits(a, b):
    return a.tobytes() == b.tobytes()


@pytest.mark.parametrize("target", TARGETS)
def test_every_primitive_does_what_it_means(target, tmp_path):
    (tmp_path / "calls.h").write_text(c_calls())
    source = Path(__file__).with_name("run_primitives.c")
    program = target.build(source, tmp_path / "run", f"-I{tmp_path}", "-lm")
    cases, arguments = make_cases(target.vector_bytes)
    outcomes = np.frombuffer(target.run(program, cases.tobytes()), CASE)
    wrong = {}
    for case, args, outcome in zip(cases, arguments, outcomes, strict=True):
        primitive, memory = PRIMITIVES[case["primitive"]], case["memory"].copy()
        if primitive.memory:
            array = memory.view(memory_type(primitive))
            args = [Address(array, case["offset"] // array.itemsize), *args]
        meant = evaluate(primitive, args, target.vector_bytes, has_fma=outcome["has_fma"])
        if not is_same_bits(outcome["memory"], memory):
            wrong[primitive.name] = f"stores {args[1:]} wrongly"
        elif meant is not None:
            expected = np.atleast_1d(meant)
            actual = outcome["result"][: expected.nbytes].view(expected.dtype)
            if not is_same(primitive, actual, expected):
                wrong[primitive.name] = f"of {args[bool(primitive.memory) :]}: {actual} != {meant}"
    assert not wrong, "\n".join(f"{name} {how}" for name, how in wrong.items())


@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
def test_the_meaning_of_rounding_to_a_half_is_that_of_its_numpy_type(half):
    x = samples(np.dtype(np.float32))
    rounded = evaluate(primitives()[f"round_to_{half.__name__}_f32xN"], [x], x.nbytes)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(rounded, x.astype(half).astype(np.float32))


def test_a_meaning_refuses_a_selected_lane_outside_its_array():
    load, array = primitives()["load_first_f32xN"], np.ones(3, np.float32)
    assert evaluate(load, [Address(array, 1), 2], 16).tolist() == [1, 1, 0, 0]
    for place in (-1, 2):
        with pytest.raises(IndexError):
            evaluate(load, [Address(array, place), 2], 16)

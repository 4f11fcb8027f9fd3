"""The `opsmith` command."""

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

from .errors import DeclarationError, UsageError, did_you_mean
from .frontend.loader import load_file
from .generate import find_stale, generate_op, render_library, within_limits, write_files
from .model import Library, NativeOp, Op
from .toolchain.errors import BuildError

Command = Callable[[Library, argparse.Namespace], int]


def _fail(message: str) -> int:
    print(f"opsmith: {message}", file=sys.stderr)
    return 1


def _generate(library: Library, options: argparse.Namespace) -> int:
    files = render_library(library, processes=len(os.sched_getaffinity(0)))
    if not options.check:
        write_files(files, options.output)
        return 0
    stale = find_stale(files, options.output)
    for name in stale:
        print(f"stale: {options.output / name}", file=sys.stderr)
    return _fail(f"run 'opsmith generate {options.file} -o {options.output}'") if stale else 0


def _build(library: Library, options: argparse.Namespace) -> int:
    from .toolchain.package import build_package

    declaration = options.source.declaration if "source" in options else None
    print(build_package(library, options.output, declaration))
    return 0


def _export(library: Library, options: argparse.Namespace) -> int:
    from .export import export_library

    export_library(library, options.output, options.only, options.dtypes)
    return 0


def _names(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("the list is empty")


def _chosen_op(library: Library, name: str) -> Op:
    op = library.ops.get(name)
    if op is None:
        raise UsageError(f"{library.file} has no op '{name}'{did_you_mean(name, library.ops)}")
    if isinstance(op, NativeOp):
        raise UsageError(f"'{name}' has no generated C: it is the native function {op.function}")
    return op


def _show(library: Library, options: argparse.Namespace) -> int:
    op = _chosen_op(library, options.op)
    if options.ir is not None:
        from .inspection import show_ir

        show = partial(show_ir, op, library, options.ir, options.dtype, options.gradient)
        print(within_limits(op, show), end="")
    elif options.dtype or options.gradient:
        return _fail("--dtype and --gradient go with --ir")
    else:
        print(*generate_op(op, library).files.values(), sep="\n", end="")
    return 0


def _explain(library: Library, options: argparse.Namespace) -> int:
    from .explanation import explain
    from .inspection import chosen_dtype, history

    op = _chosen_op(library, options.op)
    t = chosen_dtype(op, options.dtype)
    print(within_limits(op, lambda: explain(history(op, library, t))), end="")
    return 0


def _shape(text: str) -> dict[str, int] | tuple[int, ...]:
    if re.fullmatch(r"\d+([,x]\d+)*", text):
        return tuple(map(int, re.findall(r"\d+", text)))
    if re.fullmatch(r"\w+=\d+(,\w+=\d+)*", text):
        return {name: int(length) for name, length in re.findall(r"(\w+)=(\d+)", text)}
    raise argparse.ArgumentTypeError(f"'{text}' is neither like 64,768 nor like n=768,k=3")


def _test(_: Library, options: argparse.Namespace) -> int:
    choices = _tool("choices").Choices(options.ops, options.dtype, options.shape)
    status: int = _tool("testing").run_tests(options.source, choices)
    return status


def _bench(_: Library, options: argparse.Namespace) -> int:
    choices = _tool("choices").Choices(options.ops, options.dtype, options.shape)
    _tool("benchmarking").run_benchmarks(options.source, choices, options.plot)
    return 0


def _info(_: argparse.Namespace) -> int:
    print(_tool("info").describe_installation())
    return 0


def _clear_cache(_: argparse.Namespace) -> int:
    from .toolchain.cache import cache_folder
    from .toolchain.pruning import clear, size_text

    cache = cache_folder()
    print(f"removed {size_text(clear(cache))} from {cache}")
    return 0


def _run_on_file(options: argparse.Namespace) -> int:
    run: Command = options.run
    return run(_load(options), options)


def _load(options: argparse.Namespace) -> Library:
    if options.run not in (_test, _bench) and Path(options.file).suffix.lower() != ".py":
        return load_file(options.file)
    options.source = _tool("sources").read_source(options.file)
    library: Library = options.source.library
    return library


def _tool(name: str) -> ModuleType:
    """These run ops, so unlike the rest of the generator they need the compiled runtime."""
    return importlib.import_module(f"opsmith.devtools.{name}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opsmith", description="Turn array operators declared in YAML into C kernels."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Command, purpose: str, writes: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=f"{name}: {purpose}.")
        command.set_defaults(start=_run_on_file, run=run)
        command.add_argument("file", metavar="FILE", help="YAML, or Python with decorated ops")
        if writes:
            command.add_argument(
                "-o", "--output", metavar="DIR", type=Path, required=True, help="where to write"
            )
        return command

    generate = add("generate", _generate, "write the C, bindings, stubs and reference", writes=True)
    generate.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if DIR is stale"
    )
    add("build", _build, "write a compiled package, DIR/<library>", writes=True)
    export = add("export", _export, "write standalone C and a Makefile", writes=True)
    for flag, metavar, purpose in (
        ("--only", "OP,...", "the ops to export; default all"),
        ("--dtypes", "DTYPE,...", "the dtypes or groups to export; default all"),
    ):
        export.add_argument(flag, metavar=metavar, type=_names, action="extend", help=purpose)
    test = add("test", _test, "check each op against its formula, its gradient and its examples")
    bench = add("bench", _bench, "time each op beside the same formula in NumPy")
    bench.add_argument("--plot", metavar="FILE.png", type=Path, help="also draw the curves")
    for command in (test, bench):
        command.add_argument("ops", metavar="OP", nargs="*", help="the ops to take; default all")
        command.add_argument("--dtype", help="take only this T")
        command.add_argument(
            "--shape", type=_shape, default={}, help="sizes as n=768,k=3, or a shape as 64,768"
        )
    show = add("show", _show, "print an op's C, or its IR")
    explain = add("explain", _explain, "say which loops are vector code, and which checks remain")
    for command in (show, explain):
        command.add_argument("op", metavar="OP", help="the op's name")
        command.add_argument("--dtype", help="the T; default float32, or else the op's first")
    show.add_argument(
        "--ir",
        metavar="PASS",
        nargs="?",
        const="",
        help="print the IR after this pass, or the last; 'all' prints each, and 'list' names them",
    )
    show.add_argument("--gradient", action="store_true", help="print the IR of the op's gradient")
    purpose = "print the version, the CPU target, the threads, the compiler and the cache"
    info = commands.add_parser("info", help=purpose, description=f"info: {purpose}.")
    info.set_defaults(start=_info)
    cache = commands.add_parser("cache", help="manage the cache of compiled code")
    actions = cache.add_subparsers(required=True, metavar="ACTION")
    actions.add_parser("clear", help="empty the cache").set_defaults(start=_clear_cache)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a user's names, in any locale
    try:
        status: int = options.start(options)
        sys.stdout.flush()
        return status
    except DeclarationError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:  # as in `opsmith show ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (BuildError, UsageError) as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if error.name not in ("mpmath", "matplotlib"):
            raise
        return _fail(f"this command needs {error.name}: pip install mpmath matplotlib")
    except KeyboardInterrupt:
        return 130

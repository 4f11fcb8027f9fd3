"""The `opsmith` command."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

from .errors import DeclarationError, did_you_mean
from .generate import find_stale, generate_op, render_library, write_files
from .loader import load_file
from .model import Library, NativeOp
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

    print(build_package(library, options.output))
    return 0


def _export(library: Library, options: argparse.Namespace) -> int:
    from .export import export_library

    export_library(library, options.output, options.only, options.dtypes)
    return 0


def _names(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("the list is empty")


def _show(library: Library, options: argparse.Namespace) -> int:
    op = library.ops.get(options.op)
    if op is None:
        suggestion = did_you_mean(options.op, library.ops)
        return _fail(f"{library.file} has no op '{options.op}'{suggestion}")
    if isinstance(op, NativeOp):
        return _fail(f"'{op.name}' has no generated C: it is the native function {op.function}")
    print(*generate_op(op, library).files.values(), sep="\n", end="")
    return 0


def _test(_: Library, options: argparse.Namespace) -> int:
    status: int = _tool("testing").run_tests(options.file)
    return status


def _bench(_: Library, options: argparse.Namespace) -> int:
    _tool("benchmarking").run_benchmarks(options.file, options.plot)
    return 0


def _tool(name: str) -> ModuleType:
    """These run ops, so unlike the rest of the generator they need the compiled runtime."""
    return importlib.import_module(f"opsmith.runtime.tools.{name}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opsmith", description="Turn array operators declared in YAML into C kernels."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Command, purpose: str, writes: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=f"{name}: {purpose}.")
        command.set_defaults(run=run)
        command.add_argument("file", metavar="FILE", help="the declarations, in YAML")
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
    add("test", _test, "check each op against its formula, its gradient and its examples")
    bench = add("bench", _bench, "time each op beside the same formula in NumPy")
    bench.add_argument("--plot", metavar="FILE.png", type=Path, help="also draw the curves")
    add("show", _show, "print an op's C").add_argument("op", metavar="OP", help="the op's name")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    run: Command = options.run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a user's names, in any locale
    try:
        status = run(load_file(options.file), options)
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
    except BuildError as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if error.name not in ("mpmath", "matplotlib"):
            raise
        return _fail(f"this command needs {error.name}: pip install mpmath matplotlib")
    except KeyboardInterrupt:
        return 130

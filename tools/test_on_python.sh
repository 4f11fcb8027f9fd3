#!/usr/bin/env bash
# Runs tests on the newest Python, which it takes from conda-forge into build/.
#
# Usage: tools/test_on_python.sh newest|free-threaded [TESTS...]
# The kernels are the same under any Python. So the default tests are those of what is not: the
# parsing of formulas and functions, the extension, threads, processes and pickles.
set -euo pipefail
cd "$(dirname "$0")/.."

kind=${1:-}
tests=(
    tests/compiler/test_{loader,mistakes}.py
    tests/interop/test_{pickling,ufunc}.py
    tests/language/test_decorator.py
    tests/packaging/test_{build,cache_commands}.py
    tests/runtime/test_{calling,concurrency,interchange,interrupts,tensor,threads}.py
)
case $kind in
newest)
    interpreter="python=3.14.*=*_cp314"
    tests+=(tests/compiler/test_{generate,hints}.py)
    ;;
free-threaded)
    interpreter="python-freethreading=3.14"
    # Its allocator would reserve 1 GiB of the addresses to which the tests limit a child.
    export MIMALLOC_ARENA_RESERVE=32MiB
    ;;
*)
    echo "usage: $0 newest|free-threaded [TESTS...]" >&2
    exit 2
    ;;
esac
shift
[ $# = 0 ] || tests=("$@")

prefix=$PWD/build/python-$kind
[ -x "$prefix/bin/python" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$interpreter" pip
# Not the extra `test`, because some of its packages have no free-threaded build.
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: \
    --requirement <("$prefix/bin/python" tools/requirements.py base) \
    "dask[array,distributed]" hypothesis ml_dtypes mpmath pandas pytest pytest-xdist scipy xarray
make test VENV="$prefix" TESTS="${tests[*]}"

#!/usr/bin/env bash
# `make sanitize`: the C programs under ThreadSanitizer, then under AddressSanitizer and UBSan, and
# then the Python tests against a package built with those two. It needs gcc.
#
# Usage: tools/sanitize.sh PYTHON [TESTS...]
# To save time, one CPU target is built, at -O1. The default tests leave out those that run no
# kernel, the accuracy samples, and those that mostly run other libraries.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$1
shift
tests=("$@")
if [ ${#tests[@]} = 0 ]; then
    tests=(
        tests/compiler/test_{gradients,language,products,safety*,user_ops}.py
        tests/compiler/autodiff/test_{tape,zeros}.py
        tests/fuzz
        tests/interop/test_{jax_handler,ufunc}.py
        tests/runtime/test_{calling,container,interchange,iterator,tensor,threads}.py
        tests/runtime/test_{derivative_methods,gradient_sums,shared_inputs}.py
        tests/stdlib/test_{advanced_indexing,elementwise_dtypes,field_cases,native_ops}.py
    )
fi
address="-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all"
export CC=gcc UBSAN_OPTIONS=print_stacktrace=1

CFLAGS="-g -fsanitize=thread" TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1 \
    "$python" -m pytest -q tests/runtime/test_c_runtime.py
CFLAGS=$address ASAN_OPTIONS=allocator_may_return_null=1 \
    "$python" -m pytest -q tests/runtime/test_c_runtime.py

export CFLAGS=$address LDFLAGS=$address
OPSMITH_TARGETS=$(PYTHONPATH=build/dev "$python" -c \
    "import opsmith; print(opsmith.cpu_target().replace('neon', 'baseline'))")
export OPSMITH_TARGETS
"$python" -m codegen.toolchain.checkout build/sanitize

# Python itself is not instrumented, so it gets the sanitizer by preloading, along with the C++
# library whose exceptions that intercepts. It frees little at exit, so the C programs above and
# tests/runtime/test_threads.py look for leaks instead. A report must not be lost in pytest's capture.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) libstdc++.so.6" CC="env -u LD_PRELOAD gcc" \
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc \
    PYTHONPATH="$PWD/build/sanitize" "$python" -m pytest -q --capture=sys \
    --numprocesses=auto --dist=loadfile "${tests[@]}"

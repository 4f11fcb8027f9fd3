"""JAX across processes and versions: the handler's structs, imports, caches and saved programs."""

import importlib.util
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from support.paths import ROOT

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="needs jax")

# Our struct, XLA's, and each field as ours=theirs.
STRUCTS = """
XlaExtension Extension_Base nbytes=struct_size kind=type next=next
XlaVersion Api_Version head.nbytes=struct_size major=major_version minor=minor_version
XlaMetadata Metadata nbytes=struct_size version=api_version traits=traits
XlaMetadataRequest Metadata_Extension base=extension_base metadata=metadata
XlaErrorRequest Error_Create_Args head.extension=extension_start message=message code=errc
XlaApi Api version=api_version new_error=XLA_FFI_Error_Create
XlaBuffer Buffer head.nbytes=struct_size dtype=dtype data=data ndim=rank shape=dims
XlaBuffers Args count=size kinds=types items=args
XlaBuffers Rets count=size kinds=types items=rets
XlaString ByteSpan text=ptr length=len
XlaArray Array dtype=dtype count=size data=data
XlaAttributes Attrs count=size kinds=types names=names items=attrs
XlaFrame CallFrame head.extension=extension_start api=api arguments=args results=rets
XlaFrame CallFrame attributes=attrs
"""
CONSTANTS = """
MAJOR=API_MAJOR ASKS_METADATA=Extension_Metadata BUFFER=ArgType_BUFFER BUFFER=RetType_BUFFER
ARRAY_ATTRIBUTE=AttrType_ARRAY STRING_ATTRIBUTE=AttrType_STRING
INVALID_ARGUMENT=Error_Code_INVALID_ARGUMENT NOT_FOUND=Error_Code_NOT_FOUND
RESOURCE_EXHAUSTED=Error_Code_RESOURCE_EXHAUSTED OUT_OF_RANGE=Error_Code_OUT_OF_RANGE
FAILED_PRECONDITION=Error_Code_FAILED_PRECONDITION
"""


def test_our_structs_are_laid_out_as_in_the_header_of_jaxlib():
    equal = [
        (f"XLA_{ours}", f"XLA_FFI_{theirs}")
        for ours, theirs in re.findall(r"(\w+)=(\w+)", CONSTANTS)
    ]
    for ours, theirs, *fields in map(str.split, STRUCTS.strip().splitlines()):
        for a, b in (field.split("=") for field in fields):
            equal.append((f"offsetof({ours}, {a})", f"offsetof(XLA_FFI_{theirs}, {b})"))
            equal.append((f"sizeof (({ours} *)0)->{a}", f"sizeof ((XLA_FFI_{theirs} *)0)->{b}"))
    source = [
        '#include "xla_structs.h"',
        '#include "xla/ffi/api/c_api.h"',
        *(f'static_assert((long)({a}) == (long)({b}), "{a}");' for a, b in equal),
        "#define SAME(ours, name, n) static_assert(n == XLA_FFI_DataType_##name, #ours);",
        "FOR_EACH_XLA_DTYPE(SAME)",
    ]
    jaxlib = Path(importlib.util.find_spec("jaxlib").submodule_search_locations[0])
    includes = [f"-I{jaxlib / 'include'}", f"-I{ROOT / 'runtime/extension'}"]
    command = ["cc", "-x", "c", "-fsyntax-only", "-Dstatic_assert=_Static_assert", *includes, "-"]
    done = subprocess.run(command, input="\n".join(source), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def run(folder, code):
    """With no limit on addresses, since XLA reserves many. A decorated function needs a file."""
    script = folder / "script.py"
    script.write_text(f"import sys\nimport numpy as np\nimport opsmith\n{textwrap.dedent(code)}")
    command, environment = [sys.executable, script], os.environ | {"JAX_PLATFORMS": "cpu"}
    done = subprocess.run(
        command, cwd=folder, env=environment, text=True, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout.split()


def test_jax_is_not_imported_unasked(tmp_path):
    code = """
        import array
        x = array.array("d", [1, 2])  # not a plain operand, so each library is looked for
        opsmith.exp(x), opsmith.exp.vjp(x, x), opsmith.sort(x), opsmith.reshape(x, (2, 1))
        print([name for name in sys.modules if "jax" in name])
    """
    assert run(tmp_path, code) == ["[]"]


def test_the_arrays_of_an_older_jax_are_read_as_plain_memory(tmp_path):
    code = """
        import jax
        jax.__version_info__ = (0, 9, 0)
        x = jax.numpy.arange(2.0)
        for result in (opsmith.square(x), opsmith.square.vjp(x, x)[0], opsmith.flip(x)):
            print(type(result).__name__, sum(result.tolist()))
    """
    assert " ".join(run(tmp_path, code)) == "Tensor 1.0 ndarray 2.0 Tensor 1.0"


DECLARED = """
        import jax, pickle
        from jax.experimental import serialize_executable
        jax.config.update("jax_compilation_cache_dir", "cache")
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        hits = []
        jax.monitoring.register_event_listener(lambda event: hits.append("cache_hits" in event))
        f = opsmith.build(text="ops: {f: {signature: '(x, *, k=1)', formula: x %s k}}").f
        x = np.float32([2, 4])
"""


@pytest.mark.slow
def test_cached_and_saved_programs_find_their_op_in_another_process_or_fail(tmp_path):
    save = """
        program = jax.jit(lambda x: f(x, k=3)).lower(x).compile()
        print(program(x).sum())
        pickle.dump(serialize_executable.serialize(program), open("program", "wb"))
    """
    load = """
        print(np.asarray(jax.jit(lambda x: f(x, k=3))(x)).sum(), any(hits))
        program = serialize_executable.deserialize_and_load(*pickle.load(open("program", "rb")))
        try:
            print(program(x).sum())
        except Exception as error:
            print("has not compiled in this process" in str(error))
    """
    assert run(tmp_path, DECLARED % "*" + save) == ["18.0"]
    assert run(tmp_path, DECLARED % "*" + load) == ["18.0", "True", "18.0"]
    assert run(tmp_path, DECLARED % "+" + load) == ["12.0", "False", "True"]


@pytest.mark.slow
def test_a_program_outlives_its_op_and_needs_no_gil(tmp_path):
    code = """
        import ctypes, gc, jax

        @opsmith.op
        def cube(x):
            return x**3

        x = jax.numpy.full((1000, 1000), 1e-3)
        program = jax.jit(lambda x, f=cube: f(x @ x @ x)).lower(x).compile()
        del cube
        jax.clear_caches()
        gc.collect()
        y = program(x)
        sys.setswitchinterval(1000)
        while not y.is_ready():
            ctypes.PyDLL(None).usleep(1000)  # which keeps the GIL
        print(round(float(y[0, 0]) * 1e9))
        pending = [program(x) for _ in range(3)]  # and Python shuts down meanwhile
    """
    assert run(tmp_path, code) == ["1"]

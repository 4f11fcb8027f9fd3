"""Child processes with little time and memory, for code that could crash, hang or grow."""

import os
import resource
import signal
import subprocess
import sys
import textwrap

# AddressSanitizer reserves terabytes of addresses, and slows everything down.
IS_SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")
MAX_ADDRESS_NBYTES = 2 << 30

PRELUDE = """
import numpy as np
import opsmith

def peak_bytes():
    with open("/proc/self/status") as status:
        return 1024 * int(next(line for line in status if "VmHWM" in line).split()[1])

def extra_bytes(function, *arguments):
    before = peak_bytes()
    function(*arguments)
    return peak_bytes() - before
"""


def start(code, text=None, cpu_seconds=20, **environment):
    """Starts the code, which sees `text` as a variable. The compilers inherit the limits."""

    def limit():
        seconds = cpu_seconds * (10 if IS_SANITIZED else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_ADDRESS_NBYTES, MAX_ADDRESS_NBYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    defaults = {"OPSMITH_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.Popen(
        [sys.executable, "-"],
        env=os.environ | defaults | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=limit,
    )
    with child.stdin:
        child.stdin.write(f"{PRELUDE}\ntext = {text!r}\n{textwrap.dedent(code)}")
    child.stdin = None  # or `communicate` would flush it
    return child


def run(code, text=None, cpu_seconds=20, **environment):
    """What the code prints. It must end well."""
    child = start(code, text, cpu_seconds, **environment)
    output, errors = child.communicate()
    cause = signal.Signals(-child.returncode).name if child.returncode < 0 else errors[-1500:]
    assert child.returncode == 0, cause
    return output.strip()

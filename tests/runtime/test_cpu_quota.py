"""The default number of threads, on copies of the files by which Linux describes a cgroup."""

import ctypes
import os
import shlex
import subprocess

import pytest
from support.paths import ROOT

CPUS = 64
# The machine that runs the tests may have fewer CPUs than any quota worth testing.
MANY_CPUS = f"""
#define _GNU_SOURCE
#include <sched.h>
int sched_getaffinity(pid_t pid, size_t nbytes, cpu_set_t *cpus) {{
    CPU_ZERO_S(nbytes, cpus);
    for (int i = 0; i < {CPUS}; i++) CPU_SET(i, cpus);
    return pid;
}}
"""
OTHER_MOUNTS = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\nnonsense\n - cgroup2\n"
V2 = "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = "31 22 0:27 {top} {mount} rw - cgroup cgroup rw,{controllers}\n"


@pytest.fixture(scope="module")
def usable_cpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpus")
    (folder / "many.c").write_text(MANY_CPUS)
    includes = [f"-I{ROOT / name}/include" for name in ("runtime", "generated")]
    command = [*shlex.split(os.environ.get("CC", "cc")), "-shared", "-fPIC", "-Wl,-Bsymbolic"]
    sources = ["many.c", ROOT / "runtime/c/cpus.c"]
    subprocess.run([*command, *includes, *sources, "-o", "cpus.so"], cwd=folder, check=True)
    return ctypes.CDLL(folder / "cpus.so").opsmith_usable_cpus


@pytest.fixture
def cpus_given(usable_cpus, tmp_path):
    def count(groups, mounts, files):
        about = {"proc/self/cgroup": groups, "proc/self/mountinfo": OTHER_MOUNTS + mounts}
        for name, text in (about | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return usable_cpus(bytes(tmp_path))

    return count


def v1_files(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("400000 100000\n", 4),
        ("150000 100000\n", 2),
        ("1000 100000\n", 1),
        ("150000 50000\n", 3),
        ("99900000 100000\n", CPUS),
        ("max 100000\n", CPUS),
        ("100000 0\n", CPUS),
        ("", CPUS),
    ],
)
def test_a_quota_is_rounded_up_to_whole_cpus(text, count, cpus_given):
    assert cpus_given("0::/\n", V2, {"sys/fs/cgroup/cpu.max": text}) == count


@pytest.mark.parametrize("quotas", [(3, "max", 8), (8, 3, "max"), ("max", 8, 3)])
def test_the_least_quota_of_a_group_and_its_ancestors_holds(quotas, cpus_given):
    groups = ("", "pods/", "pods/a:b/", "pods/other/")
    files = {f"sys/fs/cgroup/{name}cpu.max": f"{n} 1\n" for name, n in zip(groups, (*quotas, 1))}
    assert cpus_given("0::/pods/a:b\n", V2, files) == 3


@pytest.mark.parametrize(
    ("top", "folder", "quota", "count"),
    [
        ("/", "cg/docker/abc", 250000, 3),
        ("/", "cg/docker/abc", -1, CPUS),
        ("/docker/abc", "cg", 200000, 2),
        ("/docker", "cg/abc", 200000, 2),
        ("/docker/ab", "cg", 200000, CPUS),
    ],
)
def test_version_1_wherever_its_mount_starts(top, folder, quota, count, cpus_given):
    groups = "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/abc\n0::/\n"
    mounts = V1.format(top="/", mount="/sets", controllers="cpuset") + V2
    mounts += V1.format(top=top, mount="/cg", controllers="cpuacct,cpu")
    assert cpus_given(groups, mounts, v1_files(folder, quota) | v1_files("sets", 1000)) == count


def test_a_mount_point_with_a_space(cpus_given):
    mounts = V1.format(top="/", mount=r"/my\040groups", controllers="cpu")
    assert cpus_given("1:cpu:/\n", mounts, v1_files("my groups", 500000)) == 5


@pytest.mark.parametrize("groups", ["0::/../outside\n", "nonsense\n", "0::/" + "long/" * 1000])
def test_a_group_that_cannot_be_found_has_no_quota(groups, cpus_given):
    assert cpus_given(groups, V2, {"sys/fs/cgroup/cpu.max": "1 1\n"}) == CPUS


def test_a_machine_with_no_proc(usable_cpus, tmp_path):
    assert usable_cpus(bytes(tmp_path)) == CPUS

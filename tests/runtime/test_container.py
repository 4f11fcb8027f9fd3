"""save, load and records, against NumPy, safetensors, and the bytes of the file."""

import io
import json
import os
import resource
import signal
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from support import children
from support.containers import MANIFEST, assert_refused, assert_same, both_ways, rewrite, write_anew

import opsmith

DTYPES = [np.dtype(code) for code in (*"?bhiqBHIQefdFD", ml_dtypes.bfloat16)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tensors.npz"


def random_bits(shape, dtype):
    nbytes = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(np.random.default_rng(nbytes).bytes(nbytes), dtype).reshape(shape)


@both_ways
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_layout_comes_back_bit_for_bit(path, dtype, mmap):
    saved = {
        "plain": random_bits((3, 5), dtype),
        "scalar": random_bits((), dtype),
        "empty": random_bits((2, 0, 3), dtype),
        "transposed": opsmith.asarray(random_bits((7, 4), dtype)).T,
        "reversed": random_bits((9, 2), dtype)[::-2],
        "broadcast": np.broadcast_to(random_bits((3, 1), dtype), (2, 3, 4)),
    }
    opsmith.save(path, saved)
    assert_same(opsmith.load(path, mmap=mmap), saved)


@both_ways
def test_no_tensors(path, mmap):
    opsmith.save(path, {})
    assert (opsmith.load(path, mmap=mmap), opsmith.records(path)) == ({}, [])


def test_strided_tensors_larger_than_the_copy_buffer(path):
    saved = {"wide": random_bits((1_100_000, 2), "i8").T, "tall": random_bits((9, 150_000), "i8").T}
    opsmith.save(path, saved)
    assert_same(opsmith.load(path), saved)


def test_any_string_is_a_name(path):
    ordinary = ["a", "", "A", "b.npy", "layer/0", "folder/", "é ☃", "\U0001f600", "x\r\n", "a..b"]
    odd = ["a.npy", "n\0ul", "\ud83d\ude00", "/root", "../up", "c:\\d", "y" * 70_000, MANIFEST]
    saved = {name: np.array([i]) for i, name in enumerate([*odd, "__opsmith__0", *ordinary])}
    opsmith.save(path, saved)
    assert_same(opsmith.load(path), saved)
    assert [name for name, _, _ in opsmith.records(path)] == list(saved)
    with np.load(path) as archive:
        assert [archive[name] for name in ordinary] == [saved[name] for name in ordinary]
        assert not any(name.startswith(("/", "../")) for name in archive.files)


def test_records_are_aligned_and_where_the_headers_say(path):
    saved = {"é" * n: random_bits((n, 3), DTYPES[n % 15]) for n in range(70, 0, -1)}
    opsmith.save(path, saved)
    data, position, expected = path.read_bytes(), 0, []
    for name, array in saved.items():
        assert data[position : position + 4] == b"PK\3\4"
        position += 30 + sum(struct.unpack_from("<HH", data, position + 26))
        position += 10 + struct.unpack_from("<H", data, position + 8)[0]
        assert position % 64 == 0
        assert data[position : position + array.nbytes] == array.tobytes()
        expected.append((name, position, array.nbytes))
        position += array.nbytes
    assert opsmith.records(path) == expected
    assert data[position + 30 :].startswith(MANIFEST.encode())


@both_ways
@pytest.mark.parametrize("wrap", [opsmith.asarray, np.asarray])
@pytest.mark.parametrize("with_base", [False, True])
def test_shared_tensors_are_stored_once(path, wrap, with_base, mmap):
    base = wrap(np.arange(10_000.0).reshape(100, 100))
    saved = {"row": base[3, ::-1], "other": np.ones(3), "part": base[2:].T, "last": base[-1, -1:]}
    saved |= {"base": base} if with_base else {}
    opsmith.save(path, saved)
    assert path.stat().st_size < 83_000
    loaded = opsmith.load(path, mmap=mmap)
    assert_same(loaded, saved)
    loaded["part"][0, 1] = -1
    assert loaded["row"][-1].item() == -1
    assert loaded["row"].storage.address == loaded["last"].storage.address
    names = [name for name, _, _ in opsmith.records(path)]
    assert names == (["other", "base"] if with_base else ["row", "other"])


def random_view(rng, base):
    def item(length):
        start = int(rng.integers(length))
        stop = start + int(rng.integers(1, 6))
        return [start, slice(start, stop), slice(start, None, int(rng.choice([2, 5, -3])))][
            rng.integers(3)
        ]

    source = [base, base.view(np.uint8), base.diagonal(), base.reshape(-1, 12)][rng.integers(4)]
    return source[(*map(item, source.shape), ...)].T


def test_arrays_share_a_record_just_when_elements_link_them(path):
    rng = np.random.default_rng(0)
    base = np.arange(6 * 10 * 8, dtype=np.int32).reshape(6, 10, 8)
    for _ in range(150):
        saved = {str(i): random_view(rng, base) for i in range(rng.integers(2, 25))}
        opsmith.save(path, saved)
        loaded = opsmith.load(path)
        assert_same(loaded, saved)
        linked = np.array(
            [[np.shares_memory(a, b) for a in saved.values()] for b in saved.values()]
        )
        # Arrays with the same bounds count as one storage.
        spans = np.array([np.lib.array_utils.byte_bounds(a) for a in saved.values()])
        linked |= (spans[:, None] == spans).all(axis=-1)
        together = [[a.storage is b.storage for a in loaded.values()] for b in loaded.values()]
        np.testing.assert_array_equal(together, np.linalg.matrix_power(linked, len(saved)))


@pytest.mark.parametrize(
    ("views", "records"),
    [
        ("opsmith.asarray(wide).T", 1),
        ("wide.T", 6000),
        ("[*wide.T, wide[-1]]", 1),
        ("[wide[0, i : i + 3000] for i in range(6000)]", 1),
        ("[*square.T[:3000], *square[:3000]]", 1),
        ("[v for i in range(3000) for v in (square[i:, i], square[i, i + 1 :])]", 6000),
    ],
)
def test_thousands_of_views_are_not_compared_in_pairs(path, views, records):
    code = f"""
        wide, square = np.zeros((4, 6000)), np.zeros((3001, 3001), np.uint8)
        opsmith.save(text, {{str(i): view for i, view in enumerate({views})}})
        print(len(opsmith.records(text)))
    """
    assert children.run(code, str(path), cpu_seconds=8) == str(records)


def test_shared_tensors_of_two_dtypes_stay_aligned(path):
    storage = opsmith.Storage.from_buffer(bytearray(range(64)))
    saved = {
        "bytes": opsmith.Tensor.from_storage(storage, opsmith.uint8, (4,), offset=3),
        "words": opsmith.Tensor.from_storage(storage, opsmith.int64, (2,), offset=16),
    }
    opsmith.save(path, saved)
    loaded = opsmith.load(path)
    assert_same(loaded, saved)
    assert np.asarray(loaded["words"]).flags.aligned


def test_a_small_view_stores_only_its_elements(path):
    opsmith.save(path, {"column": opsmith.zeros((1000, 1000))[::100, 7]})
    assert opsmith.records(path)[0].nbytes == 80
    assert path.stat().st_size < 1000


def test_numpy_reads_what_shares_nothing_and_no_bfloat16_as_a_number(path):
    table = np.arange(12.0).reshape(4, 3)
    half = random_bits(5, ml_dtypes.bfloat16)
    opsmith.save(path, {"x": table[:, 0], "y": table[:, 1], "half": half})
    with np.load(path) as archive:
        assert (archive["x"].tolist(), archive["y"].tolist()) == ([0, 3, 6, 9], [1, 4, 7, 10])
        assert (archive["half"].dtype, archive["half"].tobytes()) == ("V2", half.tobytes())


@both_ways
@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_files_from_numpy(path, write, mmap):
    table = np.arange(120_000).reshape(3, 200, 200)
    saved = {"c": table, "f": np.asfortranarray(table), "one": np.float16(2), "no": np.ones((0, 2))}
    swapped = {"int": table.T.astype("i2"), "complex": (table[0] * (1 + 2j)).astype("c8")}
    write(path, **saved, **{k: v.astype(v.dtype.newbyteorder(">")) for k, v in swapped.items()})
    assert_same(opsmith.load(path, mmap=mmap), saved | swapped)


@both_ways
def test_safetensors_both_ways(tmp_path, mmap):
    path = tmp_path / "model.SafeTensors"
    saved = {dtype.name: random_bits((3, 2), dtype).T for dtype in DTYPES if dtype != "complex128"}
    saved |= {"scalar": np.array(2.5), "empty": np.ones((0, 2))}
    opsmith.save(path, saved)
    assert_same(opsmith.load(path, mmap=mmap), saved)
    assert safetensors.numpy.load_file(path)["int16"].tolist() == saved["int16"].tolist()
    with pytest.raises(ValueError, match="complex128"):
        opsmith.save(path, {"z": np.ones(2, complex)})
    safetensors.numpy.save_file({"w": np.arange(5)}, path)
    assert_same(opsmith.load(path, mmap=mmap), {"w": np.arange(5)})
    path.write_bytes(path.read_bytes()[:-1])
    assert_refused(path, "truncated", mmap)


def test_mapped_tensors_are_private_and_outlive_the_file(path):
    opsmith.save(path, {"x": np.arange(50_000)})
    mapped = opsmith.load(path, mmap=True)["x"]
    mapped[0] = 9
    assert opsmith.load(path)["x"][0].item() == 0
    opsmith.save(path, {"first": np.ones(9), "x": mapped[::-1]})
    assert opsmith.load(path)["x"][-2:].tolist() == [1, 9]
    path.unlink()
    assert mapped.tolist() == [9, *range(1, 50_000)]


@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_the_old_file(path, killed):
    opsmith.save(path, {"old": np.arange(3)})
    script = f"""
import resource, signal, sys, opsmith
save = opsmith.save
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
save(sys.argv[1], dict(new=opsmith.zeros(50_000)))
"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert_same(opsmith.load(path), {"old": np.arange(3)})
    if killed:
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert f"File too large: '{path}'" in done.stderr
        assert os.listdir(path.parent) == [path.name]


def test_save_keeps_links_and_permissions(path):
    link = path.with_name("link")
    link.symlink_to(path)
    opsmith.save(path, {})
    path.chmod(0o640)
    opsmith.save(link, {"x": [1]})
    assert (list(opsmith.load(path)), path.stat().st_mode & 0o777) == (["x"], 0o640)


def test_save_refuses_to_drop_a_mask(path):
    with pytest.raises(TypeError, match="'x' would lose its mask"):
        opsmith.save(path, {"x": np.ma.masked_equal([1, 2], 2)})


def test_save_refuses_bad_arguments_before_writing(path):
    for tensors, cause in [([1], "dict"), ({1: [1]}, "string"), ({"s": np.array(["a"])}, "'s'")]:
        with pytest.raises(TypeError, match=cause):
            opsmith.save(path, tensors)
    with pytest.raises(FileNotFoundError, match="missing/x"):
        opsmith.save(path.parent / "missing/x", {})
    assert os.listdir(path.parent) == []
    os.mkfifo(path)
    with pytest.raises(OSError, match="regular file"):
        opsmith.save(path, {})


def test_every_truncation_and_changed_byte_is_refused_or_harmless(path):
    saved = {"a": np.arange(3), "b": np.ones((2, 2), "f4")}
    opsmith.save(path, saved)
    whole = path.read_bytes()
    for position in range(len(whole)):
        write_anew(path, whole[:position])
        assert_refused(path, "truncated")
        for flip in (0x01, 0x90):
            changed = bytearray(whole)
            changed[position] ^= flip
            write_anew(path, changed)
            try:
                assert_same(opsmith.load(path), saved)
            except ValueError as error:
                assert str(path) in str(error)


def test_checksums_are_verified_without_mmap(path):
    opsmith.save(path, {"x": np.zeros(100_000, np.uint8)})
    with path.open("r+b") as file:
        file.seek(opsmith.records(path)[0].offset + 99_999)
        file.write(b"\7")
    assert_refused(path, "checksum")
    assert opsmith.load(path, mmap=True)["x"][-1].item() == 7


@both_ways
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"offset": 1}, "leaves its record"),
        ({"strides": [-8]}, "leaves its record"),
        ({"shape": [2**40]}, "leaves its record"),
        ({"shape": [0], "offset": 2**70}, "leaves its record"),
        ({"shape": [2**62, 4], "strides": [0, 0]}, "overflows"),
        ({"shape": [1], "strides": [2**64]}, "overflows"),
        ({"shape": [1] * 65}, "64 dimensions"),
        ({"shape": [-1]}, "shape"),
        ({"shape": [1.0]}, "integers"),
        ({"record": -1}, "record -1"),
        ({"dtype": "object"}, "unknown dtype"),
        ({"name": None}, "'name'"),
    ],
)
def test_a_wrong_manifest_is_refused(path, change, cause, mmap):
    def edit(data):
        document = json.loads(data)
        document["tensors"][0] |= change
        return json.dumps(document)

    opsmith.save(path, {"x": np.arange(4)})
    rewrite(path, MANIFEST, edit)
    assert_refused(path, cause, mmap)


def test_a_newer_version_or_a_manifest_that_is_not_one(path):
    opsmith.save(path, {})
    for text, cause in [('{"version": 2}', "newer"), ("[" * 10**5, "JSON"), ("[]", "version")]:
        rewrite(path, MANIFEST, lambda _, text=text: text)
        assert_refused(path, cause)


def test_pickles_other_dtypes_and_false_sizes_are_refused(path):
    np.savez(path, x=np.array([{}], object))
    assert_refused(path, "pickled")
    np.savez(path, x=np.array(["text"]))
    assert_refused(path, "dtype")
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (2**28,)}
    np.lib.format.write_array_header_1_0(header, fields)
    rewrite(path, "x.npy", lambda _: header.getvalue())
    assert_refused(path, "size")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", header.getvalue())
        archive.getinfo("x.npy").file_size += 2**31
    assert_refused(path, "can't hold")


@both_ways
def test_the_first_version_always_opens(mmap):
    grid = np.arange(6, dtype=np.float32).reshape(2, 3)
    expected = {
        "grid": grid,
        "column": grid[::-1, 1],
        "step": np.array(2**64 - 1, np.uint64),
        "half": np.array([1.5, -2], ml_dtypes.bfloat16),
        "/odd\0name": np.ones((0, 2), bool),
    }
    loaded = opsmith.load(Path(__file__).parent / "data/container-v1.npz", mmap=mmap)
    assert_same(loaded, expected)
    assert loaded["grid"].storage.address == loaded["column"].storage.address


@pytest.mark.skipif("OPSMITH_TEST_HUGE" not in os.environ, reason="needs 5 GB of disk and memory")
def test_a_record_over_4_gib(path):
    column = opsmith.asarray(np.arange(1025, dtype=np.int32))[:, None]
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    opsmith.save(path, {"big": opsmith.broadcast_to(column, (1025, 2**20)), "after": [5]})
    mapped = opsmith.load(path, mmap=True)
    assert (mapped["big"][-1, -1].item(), mapped["after"].tolist()) == (1024, [5])
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 64 * 1024
    assert opsmith.records(path)[1].offset > 2**32
    assert opsmith.load(path)["big"][:, -1].tolist() == list(range(1025))
    with np.load(path) as archive:
        assert archive["after"] == 5
    path.unlink()

"""Files that other programs wrote, file objects, and file systems that refuse some calls."""

import errno
import gzip
import io
import json
import os
import pickle
import stat
import struct
import zipfile
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from support.containers import MANIFEST, assert_refused, assert_same, both_ways, rewrite, write_anew

import opsmith

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NUMBERS = {"arr_0": np.arange(6.0).reshape(2, 3)}
WRITERS = {
    "container": opsmith.save,
    "npz": lambda file, arrays: np.savez_compressed(file, **arrays),
    "npy": lambda file, arrays: np.save(file, *arrays.values()),
    "safetensors": lambda file, arrays: file.write(safetensors.numpy.save(arrays)),
}
every_format = pytest.mark.parametrize("kind", WRITERS)
both_suffixes = pytest.mark.parametrize("name", ["a.npz", "a.safetensors"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tensors.npz"


def encoded(kind, arrays=NUMBERS):
    buffer = io.BytesIO()
    WRITERS[kind](buffer, arrays)
    return buffer.getvalue()


def load_without(names, path, mmap=False):
    with pytest.warns(UserWarning, match="left out") as caught:
        loaded = opsmith.load(path, mmap=mmap)
    (warning,) = caught
    assert warning.filename == __file__
    assert [name for name in names if repr(name) not in str(warning.message)] == []
    return loaded


def safetensors_head(entries):
    header, offset = {}, 0
    for name, (code, length, nbytes) in entries.items():
        header[name] = {"dtype": code, "shape": [length], "data_offsets": [offset, offset + nbytes]}
        offset += nbytes
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text


class Unloadable:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


@both_ways
@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_arrays_that_are_no_tensors_are_left_out(path, write, mmap):
    odd = {
        "text": np.array(["a", "bc"]),
        "bytes": np.array(b"abc"),
        "dates": np.array(["2020-01-01"], "datetime64[D]"),
        "spans": np.ones(2, ">m8[s]"),
        "records": np.zeros(2, [("☃", "f4"), ("b", "O")]),
        "wide": np.zeros(2, [(f"field{i}", "f4") for i in range(900)]),
        "wider": np.zeros(2, [(f"field{i}", "f4") for i in range(5000)]),
        "objects": np.array([Unloadable()]),
        "e4m3": np.ones(2, ml_dtypes.float8_e4m3fn),
        "e5m2": np.ones(2, ml_dtypes.float8_e5m2),
        "long": np.ones(2, np.longdouble),
    }
    with pytest.warns(UserWarning, match="Stored array in format"):
        write(path, first=[1], **odd, last=[2.0])
    assert_same(load_without(odd, path, mmap), {"first": [1], "last": [2.0]})
    assert [record.name for record in opsmith.records(path)] == ["first", *odd, "last"]


@both_ways
def test_folders_and_other_files_are_left_out(path, mmap):
    others = {"notes.txt": b"hi", "x.pkl": pickle.dumps(Unloadable()), "__MACOSX/._w.npy": b"\0\5"}
    with zipfile.ZipFile(path, "w") as archive:
        archive.mkdir("layer")
        for name, data in {"layer/w.npy": encoded("npy"), **others}.items():
            archive.writestr(name, data)
    assert_same(load_without(["layer/", *others], path, mmap), {"layer/w": NUMBERS["arr_0"]})


def test_a_container_may_gain_folders_but_no_other_member(path):
    opsmith.save(path, NUMBERS)
    with zipfile.ZipFile(path, "a") as archive:
        archive.mkdir("layer")
    assert_same(load_without(["layer/"], path), NUMBERS)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("notes.txt", "hi")
    assert_refused(path, "disagree about the member 'notes.txt'")
    opsmith.save(path, NUMBERS)
    rewrite(path, "arr_0.npy", lambda _: encoded("npy", {"x": np.array([Unloadable()])}))
    assert_refused(path, "pickled")


@both_ways
def test_narrow_floats_are_left_out_of_safetensors(path, mmap):
    narrow = {"f8": ("F8_E4M3", 3, 3), "f6": ("F6_E2M3", 4, 3), "f4": ("F4", 4, 2)}
    head = safetensors_head({"a": ("U8", 1, 1), **narrow, "z": ("U8", 2, 2)})
    path.write_bytes(head + bytes(range(11)))
    assert_same(load_without(narrow, path, mmap), {"a": np.uint8([0]), "z": np.uint8([9, 10])})
    assert [offset - len(head) for _, offset, _ in opsmith.records(path)] == [0, 1, 4, 7, 9]


@pytest.mark.parametrize("code", [b"<S8", b"<M8", b"|O8"])
def test_a_damaged_dtype_is_not_taken_for_a_member_to_leave_out(path, code):
    np.savez(path, damaged=np.zeros(10_000), sound=[1])
    write_anew(path, path.read_bytes().replace(b"<f8", code))
    assert_refused(path, "corrupt")


def test_a_damaged_magic_is_not_taken_for_another_kind_of_file(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("damaged", encoded("npy", {"x": np.zeros(10_000)}))
        archive.writestr("sound.npy", encoded("npy"))
    write_anew(path, path.read_bytes().replace(b"NUMPY", b"NUMPZ", 1))
    assert_refused(path, "corrupt")


def test_a_member_that_is_called_npy_must_be_one(path):
    np.savez(path, damaged=[1], sound=[1])
    rewrite(path, "damaged.npy", lambda data: data[1:])
    assert_refused(path, "no valid .npy header")


@both_ways
@every_format
@pytest.mark.parametrize("name", ["a.npz", "a.npy", "a.safetensors", "blob"])
def test_a_file_is_known_by_its_content(tmp_path, name, kind, mmap):
    (tmp_path / name).write_bytes(encoded(kind))
    assert_same(opsmith.load(tmp_path / name, mmap=mmap), NUMBERS)


@every_format
def test_every_truncation_is_reported(kind):
    whole = encoded(kind)
    for length in range(len(whole)):
        with pytest.raises(ValueError, match=r"<BytesIO>: .*truncated"):
            opsmith.load(io.BytesIO(whole[:length]))


@both_ways
def test_npy_files_of_several_arrays(path, mmap):
    table = np.arange(6).reshape(2, 3)
    with path.open("wb") as file:
        for array in (table.T, np.array(["text"]), table.astype(">i8"), np.ones((0, 2))):
            np.save(file, array)
    expected = {"arr_0": table.T, "arr_2": table, "arr_3": np.ones((0, 2))}
    assert_same(load_without(["arr_1"], path, mmap), expected)
    write_anew(path, encoded("npy") + b"junk")
    assert_refused(path, "corrupt", mmap)
    write_anew(path, encoded("npy", {"x": np.array([Unloadable()])}))
    assert_refused(path, r"no tensor, only 'arr_0' \(pickled objects\)", mmap)


def entangled():
    grid, line = np.arange(6.0).reshape(2, 3), np.arange(9)
    half = np.array([1.5, -2], ml_dtypes.bfloat16)
    shared = {"column": grid[:, 1], "grid": grid, "head": line[:5], "tail": line[3:]}
    return shared | {"half": half, "/odd": np.ones(2), "alone": np.arange(4.0)}


@both_ways
@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_a_container_that_numpy_saved_again_is_whole(path, write, mmap):
    opsmith.save(path, entangled())
    for _ in range(2):
        write(path, **dict(np.load(path)))
        loaded = opsmith.load(path, mmap=mmap)
        assert_same(loaded, entangled())
        assert loaded["head"].storage is loaded["tail"].storage


def test_a_manifest_that_numpy_compressed_may_be_larger_than_the_file(path):
    opsmith.save(path, {f"row{i}": row for i, row in enumerate(opsmith.zeros((12_000, 1)))})
    np.savez_compressed(path, **dict(np.load(path)))
    assert len(opsmith.load(path)) == 12_000


@pytest.mark.parametrize("change", [np.asfortranarray, np.int64, np.ravel, lambda x: x[:1]])
def test_arrays_that_were_changed_outrank_the_manifest(path, change):
    saved = entangled()
    opsmith.save(path, saved)
    arrays = dict(np.load(path))
    edits = {"grid": change(arrays["grid"]), "tail": np.ones(1), "new": np.ones(3)}
    del arrays["alone"], saved["alone"], saved["column"]
    np.savez(path, **arrays | edits)
    assert_same(load_without(["column"], path), saved | edits)


def test_a_manifest_that_numpy_saved_is_still_checked(path):
    opsmith.save(path, NUMBERS)
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {MANIFEST: arrays[MANIFEST].replace(b'"offset": 0', b'"offset": 8')})
    assert_refused(path, "leaves its record")


@both_ways
@every_format
def test_load_takes_file_objects(path, kind, mmap):
    data = encoded(kind)
    path.write_bytes(bytes(100) + data)
    path.with_suffix(".gz").write_bytes(gzip.compress(bytes(100) + data))
    reading, writing = os.pipe()
    os.write(writing, bytes(100) + data)
    os.close(writing)
    for opener in (
        lambda: io.BytesIO(path.read_bytes()),
        lambda: path.open("rb"),
        lambda: path.open("rb", buffering=0),
        lambda: gzip.open(path.with_suffix(".gz")),  # noqa: SIM115
        lambda: open(reading, "rb"),  # noqa: SIM115
    ):
        with opener() as file:
            file.read(100)
            loaded = opsmith.load(file, mmap=mmap)
            assert not file.closed
        assert_same(loaded, NUMBERS)


def test_save_gives_a_file_object_the_bytes_of_a_path(path):
    opsmith.save(path, entangled())
    whole, taken = path.read_bytes(), bytearray()
    with path.open("ab") as file:
        opsmith.save(file, entangled())
        assert path.read_bytes() == 2 * whole
    with gzip.open(path, "wb") as file:
        opsmith.save(file, entangled())
    assert gzip.decompress(path.read_bytes()) == whole
    slow = SimpleNamespace(write=lambda data: taken.extend(data[:7]) or len(data[:7]))
    opsmith.save(slow, entangled())
    assert taken == whole


def test_equal_tensors_give_equal_safetensors_by_path_or_named_file_object(tmp_path):
    path, versions = tmp_path / "a.safetensors", set()
    saved = {"w": [1, 2], 'é"\\\x7f': [3]}
    for _ in range(10):
        opsmith.save(path, saved)
        versions.add(path.read_bytes())
        path.unlink()
        with path.open("wb") as file:
            opsmith.save(file, saved)
        versions.add(path.read_bytes())
    (data,) = versions
    assert {name: x.tolist() for name, x in safetensors.numpy.load(data).items()} == saved


def test_wrong_file_objects_are_explained():
    for wrong in (io.StringIO(), 3, None):
        with pytest.raises(TypeError, match="save: expected a path or a file opened in binary"):
            opsmith.save(wrong, {})
        with pytest.raises(TypeError, match="load: expected a path or a file opened in binary"):
            opsmith.load(wrong)
    buffer = io.BytesIO()
    opsmith.save(buffer, NUMBERS)
    with pytest.raises(ValueError, match="at its end"):
        opsmith.load(buffer)


@both_suffixes
def test_tensors_that_require_gradients(tmp_path, name):
    torch = pytest.importorskip("torch")
    weight = torch.nn.Parameter(torch.tensor([1 + 2j, 3j]))
    saved = {
        "weight": weight,
        "twice": 2 * weight,
        "conj": weight.conj(),
        "neg": weight.conj().imag,
    }
    opsmith.save(tmp_path / name, saved)
    assert_same(opsmith.load(tmp_path / name), {k: v.numpy(force=True) for k, v in saved.items()})
    assert weight.requires_grad


@both_ways
def test_a_dtype_newer_than_the_safetensors_library_is_left_out(path, mmap):
    entries = {"a": ("U8", 2, 2), "new": ("F3_E1M1", 8, 3), "é": ("I8", 1, 1)}
    data = safetensors_head(entries) + bytes([1, 2, 9, 9, 9, 3])
    path.write_bytes(data)
    for source in (path, io.BytesIO(data)):
        loaded = load_without(["new"], source, mmap)
        assert_same(loaded, {"a": np.uint8([1, 2]), "é": np.int8([3])})
    wrong_size = safetensors_head({**entries, "new": ("F8_E4M3", 8, 3)}) + bytes(6)
    for damaged in (data[:-1], data + b"\0", wrong_size):
        with pytest.raises(ValueError, match="truncated, corrupt"):
            opsmith.load(io.BytesIO(damaged))


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_compression_that_numpy_never_writes_is_refused_by_name(path, method):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("w.npy", encoded("npy"))
    with pytest.raises(ValueError, match="'w.npy' has the unsupported compression"):
        opsmith.load(path)


def test_safetensors_metadata_names_a_framework_but_need_not(tmp_path):
    path, saved = tmp_path / "a.safetensors", {"z": np.ones(1, "u1"), "a": np.ones(1)}
    opsmith.save(path, saved)
    with safetensors.safe_open(path, "numpy") as opened:
        assert opened.metadata()["format"] == "pt"
    safetensors.numpy.save_file(saved, path, {"opsmith.order": '["z", "a"]'})
    assert_same(opsmith.load(path), saved)


@pytest.mark.parametrize("kind", ["npy", "safetensors"])
def test_a_file_larger_than_memory_is_mapped(path, kind):
    nbytes = 8 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with path.open("wb") as file:
        if kind == "npy":
            fields = {"descr": "|u1", "fortran_order": False, "shape": (nbytes,)}
            np.lib.format.write_array_header_1_0(file, fields)
        else:
            file.write(safetensors_head({"arr_0": ("U8", nbytes, nbytes)}))
        file.truncate(file.tell() + nbytes)
    mapped = opsmith.load(path, mmap=True)["arr_0"]
    path.unlink()
    mapped[-1] = 7
    assert mapped[-2:].tolist() == [0, 7]


def refuse(monkeypatch, call, code):
    real = getattr(os, call)

    def refusing(target, *arguments, **options):
        if call == "chmod" or stat.S_ISDIR(os.stat(target).st_mode):
            raise OSError(code, os.strerror(code))
        real(target, *arguments, **options)

    monkeypatch.setattr(os, call, refusing)


@both_suffixes
@pytest.mark.parametrize("code", [errno.EPERM, errno.EINVAL, errno.ENOTSUP])
@pytest.mark.parametrize("call", ["chmod", "fsync"])
def test_a_file_system_may_refuse_chmod_or_a_folders_fsync(tmp_path, monkeypatch, call, code, name):
    refuse(monkeypatch, call, code)
    for saved in ({"new": [1]}, {"replaced": [2]}):
        opsmith.save(tmp_path / name, saved)
        assert_same(opsmith.load(tmp_path / name), saved)
    assert os.listdir(tmp_path) == [name]


def test_a_private_file_stays_private_without_chmod(path, monkeypatch):
    path.touch(0o600)
    refuse(monkeypatch, "chmod", errno.EPERM)
    opsmith.save(path, {})
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("call", ["chmod", "fsync"])
def test_a_failing_disk_is_no_refusal(path, monkeypatch, call):
    refuse(monkeypatch, call, errno.EIO)
    with pytest.raises(OSError, match="Input/output error"):
        opsmith.save(path, {})

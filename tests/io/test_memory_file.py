import json
import os
import pathlib
import zipfile

import numpy as np
import pytest

from hopfield.errors import FormatError
from hopfield.io import memory_file

HEADER = {"kind": "modern", "beta": float("inf"), "labels": ["é", None]}
ARRAYS = {
    "bits": np.arange(12, dtype=np.uint8).reshape(3, 4),
    "weights": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "none": np.zeros((0, 5), np.float32),
}


@pytest.fixture
def path(tmp_path):
    memory_file.write(tmp_path / "memory", HEADER, ARRAYS)
    return tmp_path / "memory"


def assert_whole(path):
    header, arrays = memory_file.read(path)
    assert header == HEADER
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable


def test_round_trip_at_exactly_the_path_given(path):
    assert_whole(path)
    assert list(path.parent.iterdir()) == [path]


def test_an_array_of_many_chunks_round_trips(path):
    large = np.random.default_rng(0).random(100_003)
    memory_file.write(path, {}, {"large": large})
    np.testing.assert_array_equal(memory_file.read(path)[1]["large"], large)


def test_numpy_alone_opens_it(path):
    with np.load(path, allow_pickle=False) as archive:
        assert json.loads(archive["header"].item())["version"] == 1
        np.testing.assert_array_equal(archive["weights"], ARRAYS["weights"])


def test_every_truncation_is_refused(path):
    for length in reversed(range(path.stat().st_size)):
        os.truncate(path, length)
        with pytest.raises(FormatError, match="damaged"):
            memory_file.read(path)


def test_no_flipped_bit_changes_what_is_read(path):
    whole = path.read_bytes()
    refused = 0
    with path.open("r+b", buffering=0) as file:
        for position, byte in enumerate(whole):
            file.seek(0)
            file.write(whole[:position] + bytes([byte ^ 1 << position % 8]) + whole[position + 1 :])
            try:
                assert_whole(path)  # Some bytes of a zip, such as its dates, carry nothing.
            except FormatError:
                refused += 1
    assert refused > 0.7 * len(whole)


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(memory_file, "FORMAT_VERSION", 2)
        memory_file.write(path, HEADER, ARRAYS)
    with pytest.raises(FormatError, match="version 2"):
        memory_file.read(path)


@pytest.mark.parametrize(
    ("save", "arrays"),
    [
        (np.savez, ARRAYS),
        (np.savez_compressed, ARRAYS),
        (np.savez, {"header": np.array({"format": "hopfield"})}),
        (np.savez, {"header": np.array(3)}),
        (np.savez, {"header": np.array("[1]")}),
    ],
)
def test_foreign_archives_are_refused(tmp_path, save, arrays):
    save(tmp_path / "other.npz", **arrays)
    with pytest.raises(FormatError, match="not a memory file"):
        memory_file.read(tmp_path / "other.npz")


def test_a_header_cannot_claim_more_than_the_file_holds(path):
    with zipfile.ZipFile(path, "a") as archive, archive.open("huge.npy", "w") as member:
        claim = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, claim)
    with pytest.raises(FormatError, match="claims 8,000,000,000,000 bytes"):
        memory_file.read(path)


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    ("owner", "step"), [(np.lib.format, "write_array"), (os, "fsync"), (pathlib.Path, "replace")]
)
def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch, owner, step, error):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(type(error)):
        memory_file.write(path, {}, {"other": np.ones(3)})
    assert_whole(path)
    assert list(path.parent.iterdir()) == [path]


def test_saving_follows_a_link_and_keeps_permissions(path):
    path.chmod(0o640)
    link = path.with_name("link")
    link.symlink_to(path)
    memory_file.write(link, {"new": True}, {})
    assert link.is_symlink()
    assert memory_file.read(path) == ({"new": True}, {})
    assert path.stat().st_mode & 0o777 == 0o640


def test_an_error_names_the_path_given(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent/memory"):
        memory_file.write(tmp_path / "absent" / "memory", {}, {})

"""A sharded memory on disk."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import hopfield as hf
from hopfield.io import memory_file
from hopfield.memories.shards import folder as folders
from hopfield.memories.shards import hosts
from tests.memories.plain import flipped, random_signs

PATTERNS = random_signs(0, 30, 100)
CUES = flipped(PATTERNS, 0.1)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(hosts, "CACHE_BYTES", 0)  # So that every use reads the files.
    memory = hf.ShardedMemory(hf.DenseMemory(), shard_size=8).store(PATTERNS[:20], range(20))
    memory.save(tmp_path / "memory")
    return tmp_path / "memory"


def shards_in(folder):
    listed = json.loads((folder / "manifest.json").read_text())["shards"]
    return [folder / entry["file"] for entry in listed]


def test_each_shard_is_an_ordinary_memory_file(folder):
    shards = [hf.load(path) for path in shards_in(folder)]
    assert {type(shard) for shard in shards} == {hf.DenseMemory}
    np.testing.assert_array_equal(np.vstack([shard.patterns for shard in shards]), PATTERNS[:20])


def test_a_folder_opens_without_dask(folder):
    program = (
        "import sys; sys.modules.update(dask=None, distributed=None); import hopfield as hf; "
        "memory = hf.load(sys.argv[1]); print(memory.recall(memory.take([17])[0]).labels)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, folder], text=True) == "17\n"


def test_a_change_rewrites_only_its_own_shards(folder):
    first, second, _ = shards_in(folder)
    memory = hf.load(folder).forget([9]).store(PATTERNS[20:])
    memory.save(folder)
    assert shards_in(folder)[0] == first
    assert not second.exists()
    assert set(folder.glob("shard-*")) == set(shards_in(folder))
    for each in (memory, hf.load(folder)):
        np.testing.assert_array_equal(each.patterns, np.delete(PATTERNS, 9, axis=0))


def test_a_copy_and_its_original_do_not_need_each_other(folder, tmp_path):
    memory = hf.load(folder).store(PATTERNS[20:])
    memory.save(tmp_path / "copy")
    (tmp_path / "copy").rename(tmp_path / "moved")
    np.testing.assert_array_equal(memory.patterns, PATTERNS)
    shutil.rmtree(folder)
    np.testing.assert_array_equal(hf.load(tmp_path / "moved").patterns, PATTERNS)


@pytest.mark.parametrize("step", ["first shard", "second shard", "manifest"])
def test_an_interrupted_save_leaves_the_previous_memory_whole(folder, monkeypatch, step):
    memory = hf.load(folder).forget([0]).store(PATTERNS[20:])
    write, written = memory_file.write, []

    def interrupt(*arguments):
        raise KeyboardInterrupt

    def write_some(*arguments):
        written.append(arguments)
        (interrupt if len(written) == 1 + (step == "second shard") else write)(*arguments)

    with monkeypatch.context() as patch:
        if step == "manifest":
            patch.setattr(folders, "replacing", interrupt)
        else:
            patch.setattr(memory_file, "write", write_some)
        with pytest.raises(KeyboardInterrupt):
            memory.save(folder)
    np.testing.assert_array_equal(hf.load(folder).patterns, PATTERNS[:20])
    memory.save(folder)
    np.testing.assert_array_equal(hf.load(folder).patterns, PATTERNS[1:])
    assert set(folder.glob("shard-*")) == set(shards_in(folder))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("on_cluster", [False, True])
@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda shards: shards[1].unlink(), "is missing"),
        (lambda shards: shards[1].write_bytes(b"PK"), "is damaged"),
        (lambda shards: flip_a_bit(shards[1]), "is damaged"),
        (lambda shards: shutil.copy(shards[0], shards[1]), "shard"),
    ],
)
def test_a_missing_or_corrupt_shard_is_named(folder, harm, message, on_cluster, request):
    shards, client = shards_in(folder), request.getfixturevalue("client") if on_cluster else None
    harm(shards)
    with pytest.raises(hf.FormatError, match=message) as caught:
        hf.load(folder, client=client).recall(CUES)
    assert shards[1].name in str(caught.value)


def test_a_shard_that_comes_back_is_found(folder, client):
    memory, shard = hf.load(folder, client=client), shards_in(folder)[0]
    shard.rename(folder / "aside")
    with pytest.raises(hf.FormatError, match="is missing"):
        memory.recall(CUES)
    (folder / "aside").rename(shard)
    assert memory.recall(CUES[3]).labels == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"patterns": 4', '"patterns": 5', "checksum"),
        ('"version": 1', '"version": 2', "needs a newer hopfield"),
        ("hopfield shards", "other", "not the manifest"),
        ("{", "", "is damaged"),
    ],
)
def test_a_changed_manifest_is_refused(folder, old, new, message):
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(hf.FormatError, match=message):
        hf.load(folder)


def test_other_files_are_never_replaced(folder, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    for path, message in [(tmp_path, "something else"), (tmp_path / "manifest.json", "is a file")]:
        with pytest.raises(ValueError, match=message):
            hf.load(folder).save(path)
    assert (tmp_path / "manifest.json").read_text() == "{}"


def test_files_of_mixed_kinds_give_what_the_whole_memory_holds(tmp_path, client):
    pictures = np.random.default_rng(0).integers(0, 256, (4, 9, 9, 3), np.uint8)
    for number, (pixels, mode) in enumerate(zip(pictures, ["1", "1", "L", "RGB"], strict=True)):
        Image.fromarray(pixels).convert(mode).save(tmp_path / f"{number}.png")
    sharded, whole = hf.store_files_in_shards(tmp_path, client=client), hf.store_files(tmp_path)
    assert len(sharded.shard_sizes) > 1
    assert (sharded.kind, sharded.labels) == (whole.kind, whole.labels)
    assert sharded.metadata == whole.metadata
    np.testing.assert_array_equal(sharded.patterns, whole.patterns)


def test_a_large_array_file_is_split_among_the_workers(tmp_path, client):
    patterns = random_signs(0, 600, 256)
    np.save(tmp_path / "patterns.npy", patterns)
    memory = hf.store_files_in_shards(tmp_path / "patterns.npy", client=client)
    assert (memory.kind, memory.shard_sizes) == ("dense", [300, 300])
    np.testing.assert_array_equal(memory.patterns, patterns)


def test_gray_pictures_beside_two_valued_colors_make_a_modern_memory(tmp_path, client):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 30, 30, 3), np.uint8)
    Image.fromarray(pixels[0, ..., 0]).save(tmp_path / "gray.png")
    Image.fromarray(np.uint8(255) * (pixels[1] > 127)).save(tmp_path / "vivid.png")
    sharded = hf.store_files_in_shards(tmp_path, client=client)
    assert (sharded.kind, sharded.shard_sizes) == ("modern", [1, 1])
    np.testing.assert_array_equal(sharded.patterns, hf.store_files(tmp_path).patterns)


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_tables_of_different_ranges_give_what_the_whole_memory_holds(tmp_path, client, threshold):
    tables = [tmp_path / "a.csv", tmp_path / "b.csv"]
    np.savetxt(tables[0], PATTERNS[:3], "%d", ",")
    np.savetxt(tables[1], PATTERNS[3:6] > 0, "%d", ",")
    sharded = hf.store_files_in_shards(tables, client=client, threshold=threshold)
    assert sharded.shard_sizes == [3, 3]
    whole = hf.store_files(tables, threshold=threshold)
    np.testing.assert_array_equal(sharded.patterns, whole.patterns)


def test_adding_does_not_disturb_a_reader(folder):
    reader = hf.load(folder)
    hf.load(folder).store(PATTERNS[20:21]).save(folder)
    assert reader.recall(CUES[:20]).labels == list(range(20))

"""Whatever a file holds, reading it gives patterns or a FormatError."""

import random
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

import hopfield as hf

PIXELS = np.arange(12, dtype=np.uint8).reshape(3, 4) * 20


def saved(write):
    content = BytesIO()
    write(content)
    return content.getvalue()


SAMPLES = {
    "a.csv": b'Title\nname;x;y\n"a\nb";1,5;?\nc;-2e3;TRUE\n',
    "a.idx": b"\0\0\x08\x02\0\0\0\2\0\0\0\2abcd",
    "a.npy": saved(lambda file: np.save(file, PIXELS)),
    **{
        f"a.{kind}": saved(lambda file, kind=kind: Image.fromarray(PIXELS).save(file, kind))
        for kind in ("png", "tiff", "gif")
    },
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SAMPLES)
def test_changed_bytes_give_patterns_or_a_format_error(tmp_path, monkeypatch, name):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10**5)
    sample, chance, read = SAMPLES[name], random.Random(0), 0
    for _ in range(200):
        content = bytearray(sample)
        content[chance.randrange(len(sample))] = chance.choice([*sample, chance.randrange(256)])
        (tmp_path / name).write_bytes(content)
        with suppress(hf.FormatError):
            patterns = hf.read_patterns(tmp_path / name, cues=True)
            assert len(patterns.labels) == len(patterns.origins) == len(patterns) > 0
            read += 1
    assert 0 < read < 200


@pytest.mark.parametrize(
    "record",
    [3, {"size": [1]}, {"size": [2**20] * 2}, {"threshold": "x"}, {"columns": [1]}, {"columns": 1}],
)
def test_a_memorys_record_of_its_files_is_checked(record):
    memory = hf.ModernHopfield(shape=(4,))
    memory.metadata["files"] = record
    with pytest.raises(hf.FormatError, match="record of its files"):
        hf.read_cues("absent.csv", memory)


def test_sparse_weights_cannot_point_outside_their_arrays(tmp_path):
    hf.Hopfield.from_weights(sparse.csr_array(1 - np.eye(2))).save(tmp_path / "m.npz")
    header, arrays = hf.io.memory_file.read(tmp_path / "m.npz")
    arrays["sparse_starts"][:] = [0, 1, 0]
    hf.io.memory_file.write(tmp_path / "m.npz", header, arrays)
    with pytest.raises(hf.FormatError, match="valid memory"):
        hf.load(tmp_path / "m.npz")


@pytest.mark.parametrize("pixels", [PIXELS, PIXELS.reshape(2, 2, 3)])
def test_a_changed_png_is_refused_or_read_as_pillow_reads_it(tmp_path, pixels):
    sample, path = saved(lambda file: Image.fromarray(pixels).save(file, "png")), tmp_path / "a.png"
    path.write_bytes(sample)
    assert hf.io.read_image(path).pixels.tolist() == pixels.tolist()
    for place in range(len(sample)):
        path.write_bytes(sample[:place] + bytes([sample[place] ^ 1]) + sample[place + 1 :])
        with suppress(hf.FormatError):
            ours = hf.io.read_image(path).pixels
            with Image.open(path) as image:
                assert ours.tolist() == np.asarray(image).tolist()

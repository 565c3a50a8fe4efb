import gzip

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import hopfield as hf
from hopfield.io import Form, output_paths

NAN = np.nan


def draw(text, bilevel=True):
    image = Image.new("1" if bilevel else "L", (48, 40), "white")
    ImageDraw.Draw(image).text((24, 20), text, "black", ImageFont.load_default(36), anchor="mm")
    return np.asarray(image.convert("L"))


DRAWING = draw("Rk")
PHOTO = np.random.default_rng(0).integers(0, 256, (40, 48, 3), np.uint8)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(pixels, name, **options):
    Image.fromarray(pixels).save(name, **options)
    return name


def with_orientation(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return image.transpose(Image.Transpose.ROTATE_90), {"exif": exif}


def ink_on_nothing(image):
    ink = Image.new("RGBA", image.size)
    ink.putalpha(Image.fromarray(255 - DRAWING))
    return ink, {}


def widened(factor):
    return lambda image: (Image.fromarray(DRAWING.astype(np.uint16) * factor), {})


def converted(mode, **options):
    return lambda image: (image.convert(mode), options)


@pytest.mark.parametrize("cues", [False, True])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        *(("a.png", converted(mode)) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *((f"a.{ending}", converted("L")) for ending in ("PNG", "bmp", "gif", "pgm", "tiff")),
        *(("a.png", widened(factor)) for factor in (257, 256, 1)),
        *(("a.jpg", converted("RGB", quality=quality)) for quality in (50, 75, 95)),
        ("a.jpeg", converted("CMYK")),
        ("a.webp", converted("RGB")),
        ("a.png", converted("P", transparency=255)),
        ("a.png", ink_on_nothing),
        ("a.png", with_orientation),
        ("a.jpg", with_orientation),
        ("a.tiff", with_orientation),
    ],
)
def test_every_form_of_a_drawing_is_the_same_pattern(name, change, cues):
    image, options = change(Image.fromarray(DRAWING))
    image.save(name, **options)
    patterns = hf.read_patterns(name, cues=cues)
    np.testing.assert_array_equal(patterns.values, DRAWING[None], strict=True)
    assert (patterns.labels, patterns.origins) == (["a"], [name])


def test_light_ink_on_nothing_is_not_lost():
    ink = np.dstack([np.full_like(DRAWING, 255), 255 - DRAWING])
    np.testing.assert_array_equal(hf.read_patterns(save(ink, "a.png")).values[0], 255 - DRAWING)


@pytest.mark.parametrize("pixels", [draw("Rk", bilevel=False), PHOTO[..., 0], PHOTO[..., 0] // 8])
def test_a_gray_jpeg_keeps_its_grays(pixels):
    values = hf.read_patterns(save(pixels, "a.jpg")).values
    np.testing.assert_array_equal(values[0], np.asarray(Image.open("a.jpg")))


def test_sixteen_bit_levels_survive_a_round_trip():
    fine = np.arange(12, dtype=np.uint16).reshape(3, 4) * 301
    patterns = hf.read_patterns(save(fine, "a.png"))
    hf.write_patterns("b.png", patterns.values, patterns)
    np.testing.assert_array_equal(np.asarray(Image.open("b.png")), fine)


def test_a_hole_is_unknown_in_a_cue_and_paper_in_a_pattern():
    alpha = np.full((40, 48), 255, np.uint8)
    alpha[20:] = 0
    save(np.dstack([PHOTO, alpha]), "a.png")
    cue, stored = hf.read_patterns("a.png", cues=True), hf.read_patterns("a.png")
    np.testing.assert_array_equal(cue.values[0], np.where(alpha[..., None], PHOTO, NAN))
    np.testing.assert_array_equal(stored.values[0], np.where(alpha[..., None], PHOTO, 255))
    again = hf.read_patterns("a.png", cues=True, like=stored.form)
    np.testing.assert_array_equal(again.values, stored.values)


def test_written_holes_are_always_unknown():
    patterns = hf.read_patterns(save(DRAWING, "a.png"))
    hidden = hf.corrupt(patterns, occlude=0.95)
    hf.write_patterns("b.png", hidden, patterns)
    cue = hf.read_patterns("b.png", cues=True, like=Form(transparent=True))
    np.testing.assert_array_equal(cue.values, hidden)
    with pytest.raises(hf.FormatError, match="only a cue"):
        hf.read_patterns("b.png")


def test_a_folder_gives_its_images_in_order(tmp_path):
    save(DRAWING, "b.PNG"), save(PHOTO, "a.png")
    for clutter in (".DS_Store", "Thumbs.db", "._a.png", "notes.txt"):
        (tmp_path / clutter).write_bytes(b"\0\1")
    patterns = hf.read_patterns(tmp_path)
    assert patterns.labels == ["a", "b"]
    np.testing.assert_array_equal(patterns, [PHOTO, np.dstack([DRAWING] * 3)])


@pytest.mark.parametrize("length", [0, 20, 500])
def test_an_unreadable_image_is_an_error(tmp_path, length):
    save(PHOTO, "a.png")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:length])
    with pytest.raises(hf.FormatError, match=r"b\.png"):
        hf.read_patterns(tmp_path)


@pytest.mark.parametrize("sides", ["90000 90000", "1 80000000"])
def test_an_image_header_cannot_claim_any_size(tmp_path, sides):
    (tmp_path / "a.pgm").write_text(f"P5 {sides} 255 ")
    with pytest.raises(hf.FormatError, match="limit"):
        hf.read_patterns("a.pgm")


def test_a_gif_cut_short_after_its_first_frame_is_an_error(tmp_path):
    whole = (tmp_path / save(DRAWING, "a.gif")).read_bytes()
    (tmp_path / "a.gif").write_bytes(whole[:-1] + b",\0\0")
    with pytest.raises(hf.FormatError, match=r"a\.gif cannot be read"):
        hf.read_patterns("a.gif")


def test_mixed_sizes_need_a_size():
    files = [save(DRAWING, "a.png"), save(DRAWING.repeat(3, 0).repeat(2, 1), "b.png")]
    with pytest.raises(hf.FormatError, match=r"b\.png is 96x120 .* a\.png is 48x40.* --size"):
        hf.read_patterns(files)
    np.testing.assert_array_equal(hf.read_patterns(files, size=(48, 40)), [DRAWING, DRAWING])


def test_a_large_jpeg_shrinks_as_its_pixels_would():
    photo = Image.fromarray(PHOTO).resize((1200, 1000))
    drawing = Image.fromarray(DRAWING.repeat(25, 0).repeat(25, 1)).convert("RGB")
    for name, picture in {"photo.jpg": photo, "drawing.jpg": drawing}.items():
        turned, options = with_orientation(picture)
        turned.save(name, quality=95, **options)
    exact = np.asarray(photo.resize((24, 20), Image.Resampling.BOX), float)
    assert abs(hf.read_patterns("photo.jpg", size=(24, 20)).values[0] - exact).mean() < 3
    np.testing.assert_array_equal(hf.read_patterns("drawing.jpg", size=(48, 40)), [DRAWING])


def test_thin_lines_survive_shrinking():
    page = np.full((400, 400), 255, np.uint8)
    page[102] = 0
    small = hf.read_patterns(save(page, "a.png"), size=(20, 20)).values[0]
    assert np.argwhere(small == 0).tolist() == [[5, column] for column in range(20)]


def test_a_threshold_makes_two_values(tmp_path):
    gray = np.asarray(Image.fromarray(PHOTO).convert("L")).astype(int)
    cut = hf.read_patterns(save(PHOTO, "a.png"), threshold=100).values[0]
    clear = abs(gray - 100.5) > 1
    np.testing.assert_array_equal(cut[clear], 255 * (gray > 100)[clear])
    (tmp_path / "a.csv").write_text("1,9,4\n7,2,5\n")
    assert hf.read_patterns("a.csv", threshold=4).values.tolist() == [[1, 9, 1], [9, 1, 9]]


@pytest.mark.parametrize("mark", ["", "NA", "?"])
def test_an_unknown_cell_is_for_cues_only(tmp_path, mark):
    (tmp_path / "a.csv").write_text(f"name,x,y\na,1,0\nb,{mark},1\n")
    cues = hf.read_patterns("a.csv", cues=True)
    np.testing.assert_array_equal(cues.values, [[1, 0], [NAN, 1]])
    assert (cues.labels, cues.origins) == (["a", "b"], ["a.csv:2", "a.csv:3"])
    with pytest.raises(hf.FormatError, match=r"a\.csv: row 3, column 2 \(x\) is empty"):
        hf.read_patterns("a.csv")


def test_columns_are_matched_by_their_headings(tmp_path):
    form = Form(shape=(3,), columns=["x", "y", "top speed"])
    (tmp_path / "a.csv").write_text("Top_Speed,X,y\n3,1,2\n")
    assert hf.read_patterns("a.csv", like=form).values.tolist() == [[1, 2, 3]]
    (tmp_path / "a.csv").write_text("y,w,x\n2,9,1\n")
    with pytest.warns(UserWarning, match="missing, so unknown: top speed|left out: w"):
        cues = hf.read_patterns("a.csv", like=form, cues=True)
    np.testing.assert_array_equal(cues.values, [[1, 2, NAN]])
    with pytest.raises(hf.FormatError, match="lacks the column 'top speed'"):
        hf.read_patterns("a.csv", like=form)


@pytest.mark.parametrize("name", ["b.npy", "b.idx", "b-idx3-ubyte.gz", "b.csv", "b.tsv"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_arrays_round_trip_through_every_kind_of_file(name, dtype):
    np.save("a.npy", PHOTO[:3].astype(dtype))
    patterns = hf.read_patterns("a.npy")
    hf.write_patterns(name, patterns.values, patterns)
    np.testing.assert_array_equal(hf.read_patterns(name, like=patterns.form), PHOTO[:3])


def test_idx_is_read_as_its_specification_says(tmp_path):
    content = bytes([0, 0, 0x0B, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 0, 255, 255])
    (tmp_path / "a.idx.gz").write_bytes(gzip.compress(content))
    assert hf.read_patterns("a.idx.gz").values.tolist() == [[256, -1]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.idx", b"\0\0\x08\x02" + b"\xff" * 8, "the limit is"),
        ("a.idx", b"\0\0\x08\x02\0\0\0\2\0\0\0\2abc", "4 bytes that its header claims"),
        ("a.idx", b"\0\0\x08\x01\0\0\0\1a", "not labels"),
        ("a.idx.gz", b"plain", "IDX"),
        ("a.npy", b"plain", "no valid array header"),
        ("a.npz", b"", "not a pattern file"),
        ("a.csv", b"1,2\n3,inf", "row 2, column 2 is infinite"),
        ("a.csv", b"1,2\n?,?", r"a\.csv:2 has no known entry"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(hf.FormatError, match=message):
        hf.read_patterns(name, cues=True)


def test_pickles_are_never_loaded():
    np.save("a.npy", np.array([{}, {}]))
    with pytest.raises(hf.FormatError, match="Python objects"):
        hf.read_patterns("a.npy")


def test_output_names_never_collide(tmp_path):
    files = [tmp_path / name for name in ("x/a.png", "y/A.jpg", "a-2.png", "t.csv", "y/t.csv")]
    names = [path.name for path in output_paths(files, "out")]
    assert names == ["a.png", "A-3.png", "a-2.png", "t.csv", "t-2.csv"]

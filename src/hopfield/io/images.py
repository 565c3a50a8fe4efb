"""Pictures as arrays from 0 (black) to 255 (white), the same however they were saved."""

import re
import struct
import warnings
import zlib
from io import BytesIO
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath, replacing

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_LOSSY_FORMATS = {"JPEG", "MPO", "WEBP"}
_MOST_SIDE = 2**20
# What Pillow's decoders raise on damaged files.
_DAMAGE = (
    Image.DecompressionBombError,
    struct.error,
    EOFError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
)
_SMALL_BYTES = 2**14  # In a smaller file, Pillow's seeks cost as much as decoding.
# Eight-bit gray or RGB, under 4,096 pixels a side, with one chunk of pixels and no other.
_BARE_PNG = re.compile(
    rb"\x89PNG\r\n\x1a\n\0\0\0\rIHDR(\0\0[\0-\x0f].){2}\x08[\0\2]\0\0\0.{8}IDAT", re.DOTALL
)
_SIXTEEN_BIT = 257  # 65535 / 255
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_HOLES_KEY = "hopfield-unknown"  # A PNG text key: the transparent pixels are holes, not paper.


class Picture(NamedTuple):
    pixels: Array
    """Shape (height, width), or (height, width, 3) in color. uint8 unless `deep` or with NaN."""
    deep: bool
    """It has finer levels than 8 bits hold."""
    transparent: bool
    """It has a transparent background, which was filled in."""


def read_image(path: FilePath, size: tuple[int, int] | None = None, holes: bool = False) -> Picture:
    """Read an upright picture, scaled to `size` (width, height) if that is given.

    Transparent pixels are paper, or with `holes` they are unknown (NaN). Around ink of a single
    color they are always paper, and in a file from `write_image` they are always unknown.
    """
    with open(path, "rb", _SMALL_BYTES) as file:  # noqa: PTH123 (a Path costs a tenth of a small PNG)
        try:
            start = file.read(_SMALL_BYTES)
            small = len(start) < _SMALL_BYTES
            if size and not small and (photo := _shrunk_photo(file, size)) is not None:
                return Picture(photo, deep=False, transparent=False)
            image = _bare_png(start) or _upright(BytesIO(start) if small else file, path)
            pixels, alpha = _pixels(image), _alpha(image)
        except UnidentifiedImageError as error:
            expected = ", ".join(_FORMATS)
            raise FormatError(f"{path} is not a readable image; expected {expected}") from error
        except _DAMAGE as error:
            raise FormatError(f"{path} cannot be read as an image ({error})") from error
    deep, lossy = pixels.dtype != np.uint8, image.format in _LOSSY_FORMATS
    unknown = None
    if alpha is not None:
        pixels, is_ink = _on_paper(pixels, alpha)
        if _HOLES_KEY in image.info or (holes and not is_ink):
            unknown = alpha < 128
    if pixels.ndim == 3 and _is_colorless(pixels, tolerance=3 * lossy):
        pixels = pixels[..., 1]
    if lossy and pixels.ndim == 2 and _is_compressed_drawing(pixels):
        pixels = _black_and_white(pixels, 127)
    if size and size != image.size:
        pixels = _scaled(pixels, size)
        unknown = None if unknown is None else _resized(unknown.astype(np.float32), size) > 0
    if unknown is not None:
        pixels = pixels.astype(np.float32)
        pixels[unknown] = np.nan
    return Picture(pixels, deep, transparent=alpha is not None and unknown is None)


def write_image(path: FilePath, pixels: Array, deep: bool = False) -> None:
    """Write `pixels`, as `read_image` gives them, to a PNG. NaN becomes transparent."""
    unknown = np.isnan(pixels).reshape(*pixels.shape[:2], -1).any(axis=2)
    levels = pixels if pixels.dtype == np.uint8 else np.nan_to_num(pixels, nan=128).clip(0, 255)
    notes = PngInfo()
    if deep and pixels.ndim == 2 and not unknown.any():
        image = Image.fromarray(np.rint(levels * float(_SIXTEEN_BIT)).astype(np.uint16))
    else:
        image = Image.fromarray(levels.round().astype(np.uint8))
    if unknown.any():
        image.putalpha(Image.fromarray(~unknown))
        notes.add_text(_HOLES_KEY, "transparent")
    with replacing(path, durable=False) as file:
        image.save(file, "PNG", pnginfo=notes, compress_level=3)


def brightness(pixels: Array) -> Array:
    """Return the gray of colors of shape (..., 3), by ITU-R 601, in their own dtype."""
    gray: Array = pixels @ _LUMA
    return gray if pixels.dtype.kind == "f" else gray.round().astype(pixels.dtype)


def _bare_png(content: bytes) -> Image.Image | None:
    """Go straight to Pillow's decoder: opening a small PNG takes longer than decoding it."""
    if not _BARE_PNG.match(content):
        return None
    width, height, color, checksum, length = struct.unpack_from(">2IxB3x2I", content, 16)
    if content[49 + length : -4] != b"IEND" or checksum != zlib.crc32(content[12:29]):
        return None
    mode, size = "RGB" if color else "L", (width, height)
    return Image.frombytes(mode, size, content[41:-16], "zip", mode) if min(size) else None


def _upright(file: BinaryIO, path: FilePath) -> Image.Image:
    image = Image.open(file, formats=_FORMATS)
    if max(image.size) > _MOST_SIDE:
        raise ValueError(
            f"it has a side of {max(image.size):,} pixels; the limit is {_MOST_SIDE:,}"
        )
    if image.format != "MPO" and getattr(image, "is_animated", False):
        warnings.warn(f"{path} has several frames; only the first is read", stacklevel=3)
    image.load()
    if "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _shrunk_photo(file: BinaryIO, size: tuple[int, int]) -> Array | None:
    """Decode a color JPEG no finer than `size` needs. A gray one may be a drawing: return None."""
    image = Image.open(file, formats=_FORMATS)
    if image.mode != "RGB" or not image.draft("RGB", (2 * max(size),) * 2):
        return None
    ImageOps.exif_transpose(image, in_place=True)
    pixels = np.asarray(image.resize(size, Image.Resampling.BOX))
    return None if _is_colorless(pixels, tolerance=3) else pixels


def _pixels(image: Image.Image) -> Array:
    if image.mode in ("L", "RGB"):
        return np.asarray(image)
    if image.mode == "F":
        pixels = np.asarray(image)
        return pixels * 255 if np.nanmax(pixels) <= 1 else pixels
    if image.mode.startswith("I"):
        return _from_sixteen_bits(np.asarray(image))
    if image.mode == "P" and image.has_transparency_data:
        image = image.convert("RGBA")
    return np.asarray(image.convert("L" if image.mode in ("1", "LA") else "RGB"))


def _from_sixteen_bits(pixels: Array) -> Array:
    high, low = pixels >> 8, pixels & 255
    if high.min() >= 0 and high.max() <= 255:
        # Eight bits are widened by repeating them, by shifting them, or by doing nothing.
        if (low == high).all() or not low.any():
            return np.asarray(high, np.uint8)
        if ((pixels == 0) | (pixels == 255)).all():
            return np.asarray(low, np.uint8)
    return pixels.astype(np.float32) / _SIXTEEN_BIT


def _alpha(image: Image.Image) -> Array | None:
    if not image.has_transparency_data or image.mode.startswith("I"):
        return None
    alpha = np.asarray((image if "A" in image.mode else image.convert("RGBA")).getchannel("A"))
    return alpha if alpha.min() < 255 else None


def _on_paper(pixels: Array, alpha: Array) -> tuple[Array, bool]:
    """Lay a picture on white, or light ink on black. Also say whether it is ink of one color."""
    visible = pixels[alpha >= alpha.max() // 2 + 1]
    is_ink = not visible.size or bool(np.ptp(visible, axis=0).max() <= 8)
    paper = 0 if is_ink and visible.size and visible.min() >= 192 else 255
    cover = (alpha if pixels.ndim == 2 else alpha[..., None]).astype(np.uint16)
    return ((pixels * cover + paper * (255 - cover) + 127) // 255).astype(np.uint8), is_ink


def _is_colorless(pixels: Array, tolerance: int) -> bool:
    first, second, third = pixels[0, 0].tolist()
    if max(abs(first - second), abs(third - second)) > tolerance:
        return False

    def holds_for(part: Array) -> bool:
        green = part[..., 1].astype(np.int16)
        return all(abs(part[..., channel] - green).max() <= tolerance for channel in (0, 2))

    return holds_for(pixels[::16, ::16]) and holds_for(pixels)


def _is_compressed_drawing(pixels: Array) -> bool:
    """Tell black and white with a codec's ringing from a picture that has grays of its own.

    Ringing averages zero before it is clipped, so about half of each side stays at its extreme.
    """
    counts = np.array(Image.fromarray(pixels).histogram())
    sides = np.stack([counts[:128], counts[:127:-1]])  # By distance from black, and from white.
    totals = sides.sum(axis=1)
    if totals.min() == 0:
        return not sides[:, 7:].any()
    saturated = (sides[:, :7].sum(axis=1) >= 0.4 * totals).all()
    return bool(saturated and sides[:, 96:].sum() <= 0.04 * totals.min())


def _black_and_white(pixels: Array, cut: float) -> Array:
    return (pixels > cut) * np.uint8(255)


def _resized(pixels: Array, size: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))


def _scaled(pixels: Array, size: tuple[int, int]) -> Array:
    """Resize, keeping black and white as such."""
    resized = _resized(pixels, size)
    if pixels.ndim == 3 or not ((pixels == 0) | (pixels == 255)).all():
        return resized
    # Thin lines fade as they shrink, and a cut at mid-gray would erase them.
    low, high = float(resized.min()), float(resized.max())
    return _black_and_white(resized, (low + high) / 2 if low < high else 127)

"""A sharded memory on disk: ordinary memory files, and a manifest that is replaced last."""

import json
import os
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from hopfield import progress
from hopfield.arguments import whole_number
from hopfield.errors import FormatError
from hopfield.io import memory_file
from hopfield.io.atomic import FilePath, replacing
from hopfield.memories.base import Memory
from hopfield.memories.shards.hosts import Host
from hopfield.memories.shards.recipes import Shard

MANIFEST = "manifest.json"
_FORMAT = "hopfield shards"
_SHARD_NAME = re.compile(r"shard-[0-9a-f]{16}\.npz")


def write(
    folder: FilePath, header: dict[str, Any], shards: Sequence[Shard], host: Host
) -> list[Path]:
    """Write the shards that `folder` lacks, then the manifest, and return the shards' files.

    A shard's file is never changed, so until the manifest is replaced the old memory is whole.
    """
    folder = Path(folder).resolve()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and a sharded memory is saved as a folder")
    manifest = folder / MANIFEST
    if manifest.exists() and _FORMAT.encode() not in manifest.read_bytes():
        raise ValueError(f"{manifest} belongs to something else; save to another folder")
    header = json.loads(memory_file.to_json(header))  # As it will be read, for the checksum.
    folder.mkdir(exist_ok=True)
    with memory_file.locked(manifest):
        paths = [
            shard.path
            if shard.path and shard.path.parent == folder and shard.path.exists()
            else folder / f"shard-{os.urandom(8).hex()}.npz"
            for shard in shards
        ]
        new = [
            (shard, path) for shard, path in zip(shards, paths, strict=True) if path != shard.path
        ]
        try:
            _write_shards(new, host)
        except BaseException:
            _remove([path for _, path in new])
            raise
        entries = [
            {
                "file": path.name,
                "patterns": shard.count,
                "labeled": shard.labeled,
                "bytes": path.stat().st_size,
            }
            for shard, path in zip(shards, paths, strict=True)
        ]
        content = {
            "format": _FORMAT,
            "version": memory_file.FORMAT_VERSION,
            "memory": header,
            "shards": entries,
        }
        with replacing(manifest) as file:
            file.write(json.dumps({**content, "crc32": _checksum(content)}, indent=1).encode())
        _remove(
            [
                path
                for path in set(folder.iterdir()) - set(paths)
                if _SHARD_NAME.fullmatch(path.name)
            ]
        )
    return paths


def _write_shards(new: list[tuple[Shard, Path]], host: Host) -> None:
    jobs = [(shard, partial(_write_shard, path)) for shard, path in new]
    with progress.task("Writing shards", len(jobs)) as advance:
        for (_, path), _ in zip(new, host.run(jobs), strict=True):
            if not path.exists():
                raise ValueError(
                    f"the workers must share the folder {path.parent} with this machine"
                )
            advance(1)


def _write_shard(path: Path, memory: Memory) -> None:
    header, arrays = memory._export()
    memory_file.write(path, {**header, "metadata": {"shard": path.name}}, arrays)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


def read_manifest(folder: FilePath) -> dict[str, Any]:
    """Return a folder's manifest, verified."""
    path = Path(folder) / MANIFEST
    if not path.is_file():
        raise FormatError(f"{folder} is not a sharded memory: it has no {MANIFEST}")
    try:
        content = json.loads(path.read_bytes())
    except (RecursionError, ValueError) as error:
        raise FormatError(f"{path} is damaged ({error})") from error
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise FormatError(f"{path} is not the manifest of a sharded memory")
    memory_file.check_version(path, content.get("version"))
    if content.pop("crc32", None) != _checksum(content):
        raise FormatError(f"{path} is damaged: its checksum is wrong")
    return content


def listed_shards(folder: FilePath, entries: Any, load: Callable[[Path], Memory]) -> list[Shard]:
    """The shards that a manifest lists. Each file is seen to be there, and is read when needed."""
    shards = []
    for entry in entries:
        if not _SHARD_NAME.fullmatch(entry["file"]):
            raise ValueError(f"{entry['file']!r} is not the name of a shard")
        path = Path(folder).resolve() / entry["file"]
        if not path.is_file():
            raise FormatError(f"the shard {path} is missing")
        if (size := path.stat().st_size) != entry["bytes"]:
            raise FormatError(
                f"the shard {path} is damaged: it has {size} bytes, not {entry['bytes']}"
            )
        count = whole_number("a shard's count", entry["patterns"])
        shards.append(of_file(path, count, bool(entry["labeled"]), load))
    return shards


def of_file(path: Path, count: int, labeled: bool, load: Callable[[Path], Memory]) -> Shard:
    """The shard that a file holds."""
    return Shard(partial(_read_shard, load, path, count), (), count, labeled, path)


def _read_shard(load: Callable[[Path], Memory], path: Path, count: int) -> Memory:
    try:
        memory = load(path)
    except FileNotFoundError:
        raise FormatError(
            f"the shard {path} is missing: the folder has changed, or the workers cannot see it"
        ) from None
    if memory.metadata.get("shard") != path.name or len(memory) != count:
        raise FormatError(f"{path} is not the shard that the manifest lists")
    return memory

"""The table of models, and the opening of memory files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hopfield.arguments import Array, one_of
from hopfield.errors import FormatError, OwnObjectError
from hopfield.io import memory_file
from hopfield.io.atomic import FilePath
from hopfield.memories.association.base import Association
from hopfield.memories.association.paired_associates import PairedAssociates
from hopfield.memories.association.pairs import PairMemory
from hopfield.memories.association.sequences import SequenceMemory
from hopfield.memories.base import Memory
from hopfield.memories.dense import DenseMemory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.pairwise import Hopfield
from hopfield.memories.phasor.memory import PhasorHopfield
from hopfield.memories.shards import folder
from hopfield.memories.shards.memory import ShardedMemory

MODELS: dict[str, type[Memory]] = {
    model.kind: model for model in (Hopfield, DenseMemory, ModernHopfield, PhasorHopfield)
}
_ASSOCIATIONS: dict[str, type[Association]] = {
    model.kind: model for model in (PairMemory, SequenceMemory, PairedAssociates)
}


def load(path: FilePath, *, rule: Any = None, interaction: Any = None, client: Any = None) -> Any:
    """Open a memory that `save` wrote. It answers, and goes on learning, as the saved one did.

    Args:
        path: The memory file, or the folder of a sharded memory.
        rule: Your own learning rule, if the memory was made with one. A file holds no code.
        interaction: Likewise, your own F for a dense memory.
        client: A Dask client, to spread a dense or modern memory over its workers.

    Raises:
        FormatError: The file is damaged, is no memory file, or is of a newer format.
    """
    given = {"rule": rule, "interaction": interaction}
    own = {name: value for name, value in given.items() if value is not None}
    if Path(path).is_dir():
        manifest = folder.read_manifest(path)
        with _blaming(path):
            memory = ShardedMemory._of_folder(
                _restore(manifest["memory"], {}, own), path, manifest["shards"]
            )
    else:
        header, arrays = memory_file.read(path)
        with _blaming(path):
            memory = _restore(header, arrays, own)
    return memory if client is None else ShardedMemory(memory, client=client)


def load_memory(path: FilePath, **options: Any) -> Any:
    """`load`, for callers that need a `Memory` and have no use for pairs or sequences."""
    model = load(path, **options)
    if isinstance(model, Association):
        raise FormatError(
            f"{path} holds a {type(model).__name__}, which is used from Python with hopfield.load; "
            "expected a plain memory"
        )
    return model


def _restore(header: dict[str, Any], arrays: dict[str, Array], own: dict[str, Any]) -> Any:
    if association := _ASSOCIATIONS.get(header["model"]):
        inner = header["memory"]
        one_of("the inner model", inner["model"], MODELS)
        return association._restore(_restore(inner, arrays, own), header, arrays)
    settings = header["settings"]
    for name in own.keys() - settings.keys():
        OwnObjectError.check(name, None, own[name])
    memory = MODELS[one_of("the model", header["model"], MODELS)]._from_settings(settings, own)
    memory._restore(header, arrays)
    return memory


@contextmanager
def _blaming(path: FilePath) -> Iterator[None]:
    """Report whatever goes wrong with a file's content as a fault of that file."""
    try:
        yield
    except (FormatError, OwnObjectError):
        raise
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise FormatError(f"{path} does not describe a valid memory ({error})") from error

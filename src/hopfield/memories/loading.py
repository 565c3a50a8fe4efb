"""The table of models, and the opening of memory files."""

from typing import Any

from hopfield.arguments import one_of
from hopfield.errors import FormatError, OwnObjectError
from hopfield.io import memory_file
from hopfield.io.atomic import FilePath
from hopfield.memories.base import Memory
from hopfield.memories.dense import DenseMemory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.pairwise import Hopfield

MODELS: dict[str, type[Memory]] = {
    model.kind: model for model in (Hopfield, DenseMemory, ModernHopfield)
}


def load(path: FilePath, *, rule: Any = None, interaction: Any = None) -> Any:
    """Open a memory that `save` wrote. It answers, and goes on learning, as the saved one did.

    Args:
        path: The memory file.
        rule: Your own learning rule, if the memory was made with one. A file holds no code.
        interaction: Likewise, your own F for a dense memory.

    Raises:
        FormatError: The file is damaged, is no memory file, or is of a newer format.
    """
    header, arrays = memory_file.read(path)
    given = {"rule": rule, "interaction": interaction}
    own = {name: value for name, value in given.items() if value is not None}
    try:
        settings = header["settings"]
        for name in own.keys() - settings.keys():
            OwnObjectError.check(name, None, own[name])
        memory = MODELS[one_of("the model", header["model"], MODELS)]._from_settings(settings, own)
        memory._restore(header, arrays)
    except OwnObjectError:
        raise
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise FormatError(f"{path} does not describe a valid memory ({error})") from error
    return memory

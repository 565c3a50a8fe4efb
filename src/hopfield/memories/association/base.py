"""What the models that are built on a memory share: how they are saved and loaded."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from hopfield.arguments import Array
from hopfield.io.atomic import FilePath
from hopfield.memories.base import Memory


class Association(ABC):
    """A model that keeps its patterns in a memory, and adds what ties them together."""

    kind: ClassVar[str]
    """The model's name in memory files."""
    _memory: Memory

    @property
    def metadata(self) -> dict[str, Any]:
        """Anything that JSON can hold, saved with the model."""
        return self._memory.metadata

    @property
    def labels(self) -> list[Any]:
        """A label for each stored pair or frame; None where none was given."""
        return self._memory.labels

    def save(self, path: FilePath) -> None:
        """Write the model to one .npz file for `load`, replacing any file at `path` atomically."""
        from hopfield.io import memory_file

        (inner, patterns), (header, arrays) = self._memory._export(), self._export()
        memory_file.write(path, {"model": self.kind, **header, "memory": inner}, patterns | arrays)

    @abstractmethod
    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """What the file holds beside the memory."""

    @classmethod
    @abstractmethod
    def _restore(cls, memory: Memory, header: dict[str, Any], arrays: dict[str, Array]) -> Self:
        """Undo `_export`, around a memory that is already restored, trusting nothing."""

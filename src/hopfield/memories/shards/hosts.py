"""Where shards are made and searched: in this process, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from threading import RLock
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from hopfield.memories.base import Memory
from hopfield.memories.shards.recipes import Shard

Outcome = TypeVar("Outcome")
Job = tuple[Shard, Callable[[Memory], Outcome]]

CACHE_BYTES = 2**27
"""How much of a memory stays loaded when there is no cluster."""


class Host(Protocol):
    """Runs functions on shards."""

    @property
    def workers(self) -> int:
        """How many shards it can work on at once."""

    @property
    def open(self) -> bool:
        """Whether it still takes work."""

    def run(self, jobs: Sequence[Job[Outcome]]) -> Iterator[Outcome]:
        """Yield each job's function of its shard's memory, in order."""


class LocalHost:
    """One shard at a time. The first few stay loaded, and the rest are made for each use."""

    workers, open = 1, True

    def __init__(self) -> None:
        self._kept: WeakKeyDictionary[Shard, Memory] = WeakKeyDictionary()
        self._lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalHost, ()

    def run(self, jobs: Sequence[Job[Outcome]]) -> Iterator[Outcome]:
        return (function(self._made(shard)) for shard, function in jobs)

    def _made(self, shard: Shard) -> Memory:
        with self._lock:
            memory = self._kept.get(shard)
            if memory is None:
                sources = (
                    self._made(source) if isinstance(source, Shard) else source.compute()
                    for source in shard.sources
                )
                memory = shard.make(*sources)
                if sum(each.__sizeof__() for each in (memory, *self._kept.values())) <= CACHE_BYTES:
                    self._kept[shard] = memory
            return memory


class ClusterHost:
    """Each shard is the result of a Dask task: it stays on its worker, and is rebuilt if lost."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "scheduler_info"):
            raise ValueError(f"client is {client!r}; expected a dask.distributed.Client")
        self._client = client
        self._futures: WeakKeyDictionary[Shard, Any] = WeakKeyDictionary()
        self._lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalHost, ()  # A connection cannot be pickled, and recipes work anywhere.

    @property
    def workers(self) -> int:
        return max(len(self._client.nthreads()), 1)

    @property
    def open(self) -> bool:
        return bool(self._client.status == "running")

    def run(self, jobs: Sequence[Job[Outcome]]) -> Iterator[Outcome]:
        from distributed import KilledWorker

        if not self.open:
            raise ConnectionError("the Dask client is closed, or has lost its scheduler")
        shards, answers = [shard for shard, _ in jobs], []
        try:
            functions = [function for _, function in jobs]
            answers = self._client.map(_call, functions, self._made(shards), pure=False)
            while answers:
                yield from self._client.gather(answers[:_GATHERED])
                del answers[:_GATHERED]
        except (CancelledError, KilledWorker) as error:
            raise ConnectionError(f"the Dask cluster could not finish: {error}") from error
        finally:
            answers.clear()  # Dask drops the work that no future refers to.

    def _made(self, shards: list[Shard]) -> list[Any]:
        from dask.delayed import delayed

        with self._lock:
            # A shard that failed is tried again: its file may be back.
            missing = [
                shard
                for shard in shards
                if shard not in self._futures or self._futures[shard].status in _FAILED
            ]
            tasks = [
                delayed(shard.make, name="shard", pure=False)(*map(self._source, shard.sources))
                for shard in missing
            ]
            if tasks:
                self._futures.update(zip(missing, self._client.compute(tasks), strict=True))
            return [self._futures[shard] for shard in shards]

    def _source(self, source: Any) -> Any:
        return self._made([source])[0] if isinstance(source, Shard) else source


_GATHERED = 16  # Answers fetched in one round trip.
_FAILED = ("error", "cancelled")


def _call(function: Callable[[Memory], Outcome], memory: Memory) -> Outcome:
    return function(memory)

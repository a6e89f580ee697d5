"""Passes over DataLoaders, which tell one epoch from the next."""

import dis
import inspect
from collections.abc import Callable
from typing import Any

from torch.utils.data import DataLoader, IterableDataset
from torch.utils.data.dataloader import _BaseDataLoaderIter

from secondbatch.core.events import Pass, PassStarted
from secondbatch.core.sites import user_frame
from secondbatch.observe.context import Context, WeakIdMap


class LoaderProbe:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._passes: WeakIdMap[Pass] = WeakIdMap()

    def install(self) -> None:
        self._context.wrap(DataLoader, "__iter__", self._iter)
        self._context.wrap(_BaseDataLoaderIter, "__next__", self._next)

    def _iter(self, original: Callable[..., Any], loader: DataLoader[Any]) -> Any:
        iterator = original(loader)
        with self._context.probing():
            loader_pass = self._passes[iterator] = Pass(id(loader.dataset), _length(loader))
            self._context.emit(PassStarted(loader_pass))
        return iterator

    def _next(self, original: Callable[..., Any], iterator: object) -> Any:
        loader_pass = self._passes.get(iterator)
        try:
            batch = original(iterator)
        except StopIteration:
            self._context.loader_pass = None
            if loader_pass:
                loader_pass.ended_loop = not loader_pass.cut_short and _at_plain_for_loop()
            raise
        self._context.loader_pass = loader_pass
        if loader_pass:
            loader_pass.batches_drawn += 1
        return batch


def _length(loader: DataLoader[Any]) -> int | None:
    # Asking an iterable dataset for its length makes the loader warn if more arrives.
    if isinstance(loader.dataset, IterableDataset):
        return None
    try:
        return len(loader)
    except (TypeError, NotImplementedError):
        return None


def _at_plain_for_loop() -> bool:
    frame = user_frame()
    if frame is None or frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("FOR_ITER", "EXTENDED_ARG")

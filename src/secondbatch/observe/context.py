"""What the probes of one observed run share."""

import functools
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

import torch

from secondbatch.core.events import Event, Pass

_Value = TypeVar("_Value")
_MISSING = object()


class Context:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self.emit = emit
        self.active = True
        self.failure: str | None = None
        self.undo = ExitStack()
        self.backward_depth = 0
        self.inside_step = False
        self.updates = 0
        self.loader_pass: Pass | None = None
        self._thread = threading.get_ident()

    def watching(self) -> bool:
        """False wherever PyTorch is tracing the code instead of running it, and on other threads."""
        return (
            not torch.compiler.is_compiling()
            and self.active
            and threading.get_ident() == self._thread
            and not torch._C._are_functorch_transforms_active()
            and not torch._C._get_tracing_state()
        )

    def probing(self) -> "_Probing":
        """A block of our own code: no torch-function mode sees it, and no bug in it reaches the user."""
        return _Probing(self)

    def replace(self, owner: object, name: str, value: object) -> None:
        """Set an attribute of a class or module until the run ends. Instances are never patched."""
        original = vars(owner).get(name, _MISSING)
        setattr(owner, name, value)
        if original is _MISSING:
            self.undo.callback(delattr, owner, name)
        else:
            self.undo.callback(setattr, owner, name, original)

    def wrap(self, owner: object, name: str, around: Callable[..., Any]) -> None:
        """Send calls of a function through `around(original, ...)` while watching."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self.watching():
                return around(original, *args, **kwargs)
            return original(*args, **kwargs)

        self.replace(owner, name, wrapper)


class _Probing:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._hidden = torch._C.DisableTorchFunction()

    def __enter__(self) -> None:
        self._hidden.__enter__()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self._hidden.__exit__(None, None, None)
        if not isinstance(error, Exception):
            return False
        self._context.active = False
        self._context.failure = self._context.failure or f"{type(error).__name__}: {error}"
        return True


class WeakIdMap(Generic[_Value]):
    """Keyed by identity, since tensors and some modules redefine `==`; keeps no key alive."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[Any], _Value]] = {}

    def get(self, key: object) -> _Value | None:
        entry = self._entries.get(id(key))
        return entry[1] if entry else None

    def __setitem__(self, key: object, value: _Value) -> None:
        identity, entries = id(key), self._entries
        entries[identity] = (weakref.ref(key, lambda _: entries.pop(identity, None)), value)

    def items(self) -> Iterator[tuple[Any, _Value]]:
        for reference, value in list(self._entries.values()):
            if (key := reference()) is not None:
                yield key, value

    def clear(self) -> None:
        self._entries.clear()


def tensors_in(value: object, depth: int = 3) -> list[torch.Tensor]:
    """The tensors in a value, looking inside the containers that models take and return."""
    if isinstance(value, torch.Tensor):
        return [value]
    if depth == 0:
        return []
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple) or (len(value) > 64 and isinstance(value[0], int | float | str)):
        return []
    return [tensor for part in value for tensor in tensors_in(part, depth - 1)]

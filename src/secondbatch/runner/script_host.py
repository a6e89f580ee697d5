"""The child process of `check`: runs a script as Python itself would, watched, and writes the report."""

import builtins
import dataclasses
import importlib.abc
import importlib.machinery
import json
import os
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from secondbatch.runner.tracebacks import describe, format_error
from secondbatch.runner.watch import Watch


class _AfterTorchImport(importlib.abc.MetaPathFinder):
    """The script imports PyTorch itself, so that settings it makes beforehand still take effect."""

    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name != "torch":
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def exec_module(module: types.ModuleType) -> None:
            execute(module)
            sys.meta_path.remove(self)
            self._callback()

        spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


def main(arguments: list[str]) -> None:
    report_file, script, *script_arguments = arguments
    watch, process = Watch(), os.getpid()
    sys.meta_path.insert(0, _AfterTorchImport(lambda: watch._start(find_optimizers=False)))

    def write_report(completed: bool, crash: str | None) -> None:
        if os.getpid() == process:
            report = dataclasses.replace(watch._stop(completed), crash=crash)
            Path(report_file).write_text(json.dumps(report.to_json()), encoding="utf-8")

    try:
        _run_as_main(script, script_arguments)
    except SystemExit as stop:
        failed = stop.code not in (None, 0)
        write_report(not failed, f"it exited with {stop.code!r}" if failed else None)
        raise
    except BaseException as error:
        sys.stderr.write(format_error(error))
        write_report(False, "it was interrupted" if isinstance(error, KeyboardInterrupt) else describe(error))
        sys.exit(1)
    write_report(True, None)


def _run_as_main(script: str, arguments: list[str]) -> None:
    path = os.path.abspath(script)  # noqa: PTH100 - as Python does it, leaving links alone
    module = types.ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __builtins__=builtins, __cached__=None, __loader__=loader)
    sys.modules["__main__"] = module
    sys.argv = [script, *arguments]
    if not sys.flags.safe_path:
        sys.path.insert(0, str(Path(path).resolve().parent))
    exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))

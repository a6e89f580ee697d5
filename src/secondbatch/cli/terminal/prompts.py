"""Asking the learner."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles
from rich.console import Console

from secondbatch.bank.text import read_text
from secondbatch.core.errors import UserError
from secondbatch.grading.jobs import ANSWER_LIMIT


class Quit(Exception):
    """The learner has had enough, or their input has ended."""


def ask(console: Console, prompt: str) -> str:
    try:
        answer = input(f"{prompt} ").strip()
    except (EOFError, UnicodeDecodeError):
        console.print()
        raise Quit from None
    if not sys.stdin.isatty():
        console.print()  # no Enter was echoed
    if answer.lower() in ("q", "quit"):
        raise Quit
    return answer


def create_unless_present(file: Path, text: str) -> bool:
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}. Practise from another folder.") from error
    return True


def saves(file: Path, since: str, complain: Callable[[str], None]) -> Iterator[str]:
    """The file's text after each save. Watches its folder, since many editors save by replacing the file."""
    last, last_error, saved_at = since, "", file.stat().st_mtime_ns
    folder = file.absolute().parent
    for _ in watchfiles.watch(folder, recursive=False, debounce=200, rust_timeout=500, yield_on_timeout=True):
        try:
            modified, text = file.stat().st_mtime_ns, read_text(file, 4 * ANSWER_LIMIT)
        except OSError:
            continue  # between an editor's delete and its rename
        except UserError as error:
            if str(error) != last_error:
                complain(last_error := str(error))
            continue
        if text.strip() and (text != last or modified != saved_at):
            last, last_error, saved_at = text, "", modified
            yield text

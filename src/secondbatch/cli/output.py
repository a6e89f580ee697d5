"""What the commands share about printing."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="For people, or for programs.")]


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def terminal(*, stderr: bool = False) -> "Console":
    """Markup is off, so that brackets in someone's code or output stay text."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)

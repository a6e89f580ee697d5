"""The command line. Each command imports what it needs when it runs, so that `--help` stays quick."""

import io
import sys

import typer

from secondbatch.cli import checking
from secondbatch.core.errors import UserError

app = typer.Typer(
    help="A PyTorch interview trainer that runs your code. With no command, opens the trainer in a browser.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
# Whatever follows the script's name belongs to the script.
app.command(context_settings={"allow_interspersed_args": False})(checking.check)
app.command()(checking.explain)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy code page cannot show every answer
    try:
        app(prog_name="secondbatch")
    except UserError as error:
        from secondbatch.report.text import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)

"""`check` and `explain`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from secondbatch.cli.output import Format, FormatOption, print_json, terminal
from secondbatch.core.errors import UserError


def check(
    script: Annotated[str, typer.Argument(metavar="SCRIPT", help="The training script, unmodified.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARGS]...", help="Its own arguments.")] = None,
    output_format: FormatOption = Format.TEXT,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report to a file.")] = None,
) -> None:
    """Run a training script and name its faults.

    Exits 0 when clean, 1 on an error, a warning or a crash, and 3 when no model ran.
    """
    from rich.console import Console

    from secondbatch.report.text import print_report
    from secondbatch.runner.check import check_script, exit_status

    if output and (output.is_dir() or not output.parent.is_dir()):
        raise UserError(f"The report cannot go to {output}: it is a folder, or its folder does not exist.")
    if output and output.exists() and Path(script).exists() and output.samefile(script):
        raise UserError("The report would overwrite the script. Give --output another name.")
    as_json = output_format is Format.JSON
    report = check_script(script, arguments or [], output_to_stderr=as_json and not output)
    if output and as_json:
        output.write_text(json.dumps(report.to_json(), indent=2) + "\n", encoding="utf-8")
    elif output:
        with output.open("w", encoding="utf-8") as file:
            print_report(Console(file=file, width=110), report)
    if as_json and not output:
        print_json(report.to_json())
    else:
        print_report(terminal(), report)
    raise typer.Exit(exit_status(report))


def explain(
    rule: Annotated[str | None, typer.Argument(metavar="[RULE]", help="Leave out to list the rules.")] = None,
    output_format: FormatOption = Format.TEXT,
) -> None:
    """Show a rule's page."""
    from rich.markdown import Markdown
    from rich.table import Table

    from secondbatch.rules import all_rules, rule_named

    rules = [rule_named(rule)] if rule else list(all_rules().values())
    if output_format is Format.JSON:
        pages = [
            {
                "rule": r.name,
                "severity": r.severity,
                "manual": r.manual(),
                "consequence": r.consequence,
                "fix": r.fix,
            }
            for r in rules
        ]
        print_json(pages[0] if rule else pages)
    elif rule:
        terminal().print(Markdown(rules[0].page(), code_theme="ansi_dark"))
    else:
        table = Table("rule", "severity", "the run shows", box=None, pad_edge=False)
        for each in rules:
            table.add_row(each.name, each.severity, each.manual().splitlines()[0])
        terminal().print(table)

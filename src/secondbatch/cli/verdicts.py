"""Items and verdicts as the terminal shows them."""

import dataclasses

from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from secondbatch.bank.schema import Blanks, Item
from secondbatch.grading.blanks import read_fill
from secondbatch.grading.jobs import LEARNER_FILE
from secondbatch.grading.verdict import Plot
from secondbatch.report.text import printable, render_finding
from secondbatch.study.log import Attempt

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 48


def markdown(text: str) -> Markdown:
    return Markdown(printable(text), code_theme="ansi_dark", inline_code_theme="ansi_dark")


def print_heading(console: Console, item: Item, position: str = "") -> None:
    console.print()
    label = Text.assemble((printable(item.title), "bold"), (f"  {item.id} · {item.difficulty}{position}", "dim"))
    console.rule(label, align="left", style="dim")


def print_verdict(console: Console, item: Item, attempt: Attempt, file_name: str = LEARNER_FILE) -> None:
    verdict, details = attempt.verdict, attempt.verdict._details
    fill = read_fill(item, attempt.answer) if isinstance(item, Blanks) else None
    lines = (item.filled(fill) if isinstance(item, Blanks) and fill else attempt.answer).split("\n")
    if details.output.strip():
        console.print("Your code printed:", style="dim")
        console.print(printable(details.output.rstrip()) + "\n", soft_wrap=True)
    for finding in verdict.findings:
        notes = tuple(dataclasses.replace(note, file=file_name) for note in finding.notes)
        located = dataclasses.replace(finding, file=file_name, notes=notes)
        console.print(render_finding(located, lambda _, line: "".join(lines[line - 1 : line])))
        console.print()
    if details.traceback:
        console.print(printable(details.traceback.replace(LEARNER_FILE, file_name)), soft_wrap=True)
    if not verdict.passed:
        for plot in details.plots:
            console.print(_sparklines(plot))
    if details.mismatch:
        console.print(printable(details.mismatch), soft_wrap=True)
    mark = (
        ("? ", "bold yellow") if details.is_question else ("✓ ", "bold green") if verdict.passed else ("✗ ", "bold red")
    )
    console.print(Text.assemble(mark, printable(verdict.message)), soft_wrap=True)


def _sparklines(plot: Plot) -> Text:
    values = [value for value in plot.yours + plot.right if value is not None]
    low, high = min(values, default=0), max(values, default=0)
    stride = -(-max(len(plot.yours), len(plot.right), 1) // _MOST_BARS)
    text = Text(f"{printable(plot.title)}, by {printable(plot.x_label)} (from {low:.3g} to {high:.3g})\n", "dim")
    for name, curve, colour in (("yours", plot.yours, "not dim yellow"), ("right", plot.right, "not dim green")):
        bars = ("!" if v is None else _BARS[round((v - low) / (high - low or 1) * 7)] for v in curve[::stride])
        text.append(f"  {name} ").append("".join(bars) + "\n", colour)
    return text

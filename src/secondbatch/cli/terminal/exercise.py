"""A code exercise: a file in the learner's own editor, graded at each save."""

import itertools
import sys
import time
from pathlib import Path

from rich.console import Console

from secondbatch.bank.schema import Exercise
from secondbatch.bank.text import read_text
from secondbatch.cli.terminal.prompts import ask, create_unless_present, saves
from secondbatch.cli.verdicts import markdown, print_verdict
from secondbatch.grading.jobs import ANSWER_LIMIT
from secondbatch.rules import rule_named
from secondbatch.study.trainer import Trainer


def practise_exercise(console: Console, trainer: Trainer, item: Exercise) -> bool:
    console.print(markdown(item.statement))
    file = Path(item.id.replace("-", "_") + ".py")
    created = create_unless_present(file, item.starter.code)
    text = read_text(file, 4 * ANSWER_LIMIT)
    opening = f"Wrote the starter to {file}." if created else f"{file} is there already, and is left as it is."
    console.print(f"\n{opening} Edit it: each save is graded. Ctrl-C stops.", style="bold", soft_wrap=True)
    started, asked = time.monotonic(), set()
    work_so_far = [text] if text.strip() not in ("", item.starter.code.strip()) else []
    for code in itertools.chain(work_so_far, saves(file, text, console.print)):
        seconds = time.monotonic() - started
        attempt = trainer.submit(item.id, code, None if work_so_far else seconds)
        verdict = attempt.verdict
        console.print()
        console.rule(f"{int(seconds) // 60}:{int(seconds) % 60:02}", style="dim")
        is_new_question = verdict.follow_up is not None and verdict.follow_up not in asked
        if is_new_question:
            asked.add(verdict.follow_up)
            console.print(f"Interviewer: {verdict.follow_up}", style="bold cyan", soft_wrap=True)
            if sys.stdin.isatty():
                trainer.log.reply(attempt, ask(console, "Your answer (Enter skips):"))
            console.print()
        print_verdict(console, item, attempt, str(file))
        if is_new_question:
            console.print(f"\nA good answer: {rule_named(verdict.findings[0].rule).answer}")
        if verdict.passed:
            console.print()
            console.print(markdown(item.explanation))
            return True
    return False

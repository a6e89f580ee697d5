"""Past attempts, each of which opens to show what was written."""

from collections.abc import Sequence
from datetime import datetime

from secondbatch.bank.schema import Exercise
from secondbatch.core.prose import clock_face, counted, listed
from secondbatch.study.log import Attempt
from secondbatch.study.trainer import Trainer
from secondbatch.web.widgets.prose import listing, prose, sentence
from secondbatch.web.widgets.tags import div, link, tag
from secondbatch.web.widgets.verdicts import marks_of


def when(moment: datetime, now: datetime) -> str:
    local = moment.astimezone()
    days_ago = (now.astimezone().date() - local.date()).days
    day = {0: "Today", 1: "Yesterday"}.get(days_ago, f"{local.day} {local:%b %Y}")
    return f"{day}, {local:%H:%M}"


def _help_taken(attempt: Attempt) -> str:
    taken = attempt.context.get("help", {})
    hints = len(taken.get("hint", [])) + attempt.context.get("hinted", False)
    return listed([counted(hints, "hint")] * bool(hints) + ["the solution seen"] * ("solution" in taken))


def attempt_list(trainer: Trainer, attempts: Sequence[Attempt], with_titles: bool = True) -> None:
    items, now = trainer.bank.items, trainer.clock()
    with div("rows"):
        for attempt in attempts:
            item, verdict = items.get(attempt.item_id), attempt.verdict
            outcome = (
                "Passed"
                if verdict.passed
                else ", ".join(dict.fromkeys(f.rule for f in verdict.findings)) or "Not passed"
            )
            with tag("details", "attempt"):
                with tag("summary", "entry"):
                    tag("span", f"dot {'passed' if verdict.passed else 'missed'}")
                    tag("span", "grow", (item.title if item else attempt.item_id) if with_titles else outcome)
                    if with_titles:
                        tag("span", "meta", outcome)
                    if attempt.seconds and isinstance(item, Exercise):
                        tag("span", "meta", clock_face(attempt.seconds))
                    tag("time", "meta", when(attempt.at, now), datetime=attempt.at.isoformat())
                with div("stack attempt-body"):
                    if statement := attempt.context.get("statement"):
                        prose(statement)
                    if isinstance(item, Exercise):
                        listing(attempt.answer, marked=marks_of(verdict))
                    elif attempt.answer:
                        tag("pre", "typed", attempt.answer)
                    sentence(verdict.message)
                    if taken := _help_taken(attempt):
                        tag("p", "aside", f"With {taken}.")
                    if attempt.reply:
                        tag("p", "aside", verdict.follow_up or "")
                        tag("blockquote", text=attempt.reply)
                    if item and with_titles:
                        link("Try it again", f"/item/{item.id}")

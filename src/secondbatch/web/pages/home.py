"""The first page."""

from collections.abc import Mapping, Sequence

from secondbatch.bank.schema import Item
from secondbatch.bank.syllabus import AREAS
from secondbatch.study.log import Tally
from secondbatch.study.trainer import Trainer
from secondbatch.web.widgets.attempts import attempt_list
from secondbatch.web.widgets.frame import MODES, Filters, frame
from secondbatch.web.widgets.prose import listing
from secondbatch.web.widgets.tags import div, link, tag

_RECENT = 5
_PITCH = (
    "Practise for a PyTorch interview on code that really runs. Your run is watched, each fault is shown with its "
    "evidence, and you get the question that an interviewer would ask next."
)
_TIDY_LOOP = """for x, y in loader:
    loss = criterion(model(x), y)
    loss.backward()
    optimizer.step()"""


def home_page(trainer: Trainer) -> None:
    bank, tallies = trainer.bank, trainer.log.tallies()
    with frame(""):
        with tag("section", "hero"):
            with div("stack"):
                tag("h1", text="“Write me a training loop.”")
                tag("p", "lead", _PITCH)
                with div("bar"):
                    link("Training loop", "/item/training-loop", "button primary large")
                    link("Sit the exam", "/exam", "button large")
            with div("teaser", aria_hidden=True, inert=True):
                listing(_TIDY_LOOP, marked=[3])
                div("bubble", "What happens on the second batch?")
        if bank.errors:
            with tag("details", "notice"):
                tag("summary", text=f"Some items were skipped ({len(bank.errors)})")
                tag("pre", "typed", "\n".join(map(str, bank.errors[:50])))
        with div("cards"):
            for kind, (name, description) in MODES.items():
                with link("", f"/practise/{kind}", "card"):
                    tag("h2", text=name)
                    tag("p", "grow", description)
                    _progress(bank.select(kind), tallies)
        with div("halves"):
            with tag("section", "stack"):
                tag("h2", text="Quiz by area")
                with div("rows"):
                    for area in AREAS.values():
                        if items := bank.select("quiz", area.id):
                            with link("", Filters(area.id).on("/practise/quiz"), "entry"):
                                tag("span", "grow", area.title)
                                _progress(items, tallies)
            with tag("section", "stack"):
                tag("h2", text="Recent attempts")
                if attempts := trainer.log.latest(_RECENT):
                    attempt_list(trainer, attempts)
                    link("All attempts", "/history")
                else:
                    div("empty", "Nothing yet. Every attempt is kept here, on this machine only.")


def _progress(items: Sequence[Item], tallies: Mapping[str, Tally]) -> None:
    passed = sum(tallies.get(item.id, Tally()).passes > 0 for item in items)
    with div("progress"):
        tag("progress", value=passed, max=max(len(items), 1), aria_hidden=True)
        tag("span", "meta", f"{passed} of {len(items)}")

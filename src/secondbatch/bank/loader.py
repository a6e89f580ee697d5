"""Gathers the built-in items and any packs. A broken item is set aside; the rest load."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from secondbatch.bank.document import ItemError, read_document
from secondbatch.bank.reader import EXERCISE_FILE, read_item
from secondbatch.bank.schema import DIFFICULTIES, KINDS, Blanks, Item, suggestion
from secondbatch.bank.syllabus import AREAS
from secondbatch.core.errors import UserError

BUILT_IN = Path(__file__).parent / "items"
_FOLDERS_PER_PACK = _FILES_PER_PACK = 5000
_NOT_ITEMS = {"readme", "license", "licence", "changelog", "contributing"}


class UnknownItemError(UserError, LookupError):
    pass


@dataclass
class Bank:
    items: dict[str, Item] = field(default_factory=dict)
    errors: list[ItemError] = field(default_factory=list)

    def __getitem__(self, item_id: str) -> Item:
        if item := self.items.get(item_id):
            return item
        hint = suggestion(item_id, self.items) or " `secondbatch list` shows them all."
        raise UnknownItemError(f"There is no item called {item_id!r}.{hint}")

    def select(self, kind: str | None = None, area: str | None = None, difficulty: str | None = None) -> list[Item]:
        for name, value, known in (
            ("kind", kind, KINDS),
            ("area", area, AREAS),
            ("difficulty", difficulty, DIFFICULTIES),
        ):
            if value is not None and value not in known:
                raise UserError(f"There is no {name} called {value!r}. Choose from {', '.join(known)}.")
        return [
            item
            for item in self.items.values()
            if kind in (None, item.kind) and area in (None, item.area) and difficulty in (None, item.difficulty)
        ]

    def series(self) -> dict[str, list[Blanks]]:
        series: dict[str, list[Blanks]] = {}
        for item in self.items.values():
            if isinstance(item, Blanks):
                series.setdefault(item.series, []).append(item)
        return {name: sorted(tasks, key=lambda task: task.step) for name, tasks in series.items()}


def load_bank(folders: Iterable[Path] = (BUILT_IN,)) -> Bank:
    """Reads files only; no item's code runs. Where two items share an id, the earlier folder keeps it."""
    bank = Bank()
    for folder in folders:
        try:
            files = list(item_files(folder))
        except ItemError as error:
            bank.errors.append(error)
            continue
        for file in files:
            try:
                item = read_item(file)
                if first := bank.items.get(item.id):
                    cause = f"duplicate id {item.id!r}, already used by {first.file}"
                    raise ItemError(file, read_document(file).line_of("id"), cause)
                bank.items[item.id] = item
            except ItemError as error:
                bank.errors.append(error)
    bank.items = {item.id: item for item in sorted(bank.items.values(), key=_teaching_order)}
    return bank


def item_files(folder: Path) -> Iterator[Path]:
    if folder.is_file():
        yield folder
        return
    if not folder.is_dir():
        raise ItemError(folder, 1, "the folder is missing")
    count = 0
    for visited, (root, children, names) in enumerate(os.walk(folder)):
        children[:] = sorted(child for child in children if not child.startswith((".", "_")))
        if EXERCISE_FILE in names:
            names = [EXERCISE_FILE]
            children.clear()
        files = [Path(root, name) for name in sorted(names) if not name.startswith((".", "_"))]
        files = [file for file in files if file.suffix.lower() == ".md" and file.stem.lower() not in _NOT_ITEMS]
        count += len(files)
        if count > _FILES_PER_PACK or visited >= _FOLDERS_PER_PACK:
            raise ItemError(folder, 1, f"a pack holds at most {_FILES_PER_PACK:,} items and as many folders")
        yield from files


def _teaching_order(item: Item) -> tuple[int, int, str, int, str]:
    series, step = (item.series, item.step) if isinstance(item, Blanks) else ("", DIFFICULTIES.index(item.difficulty))
    return list(KINDS).index(item.kind), list(AREAS).index(item.area), series, step, item.id

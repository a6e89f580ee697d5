"""The routes. They are the trainer's own, and no part of the public surface."""

import contextlib
from pathlib import Path

from fastapi import FastAPI
from nicegui import app, ui

from secondbatch.bank.schema import Blanks, Drill, Exercise, Predict, Quiz
from secondbatch.core.errors import UserError
from secondbatch.study.exercise_round import ExerciseRound
from secondbatch.study.trainer import Trainer
from secondbatch.web.pages.blanks import BlanksPage
from secondbatch.web.pages.browse import browse_page
from secondbatch.web.pages.drill import drill_page
from secondbatch.web.pages.exam import exam_page
from secondbatch.web.pages.exercise import ExercisePage
from secondbatch.web.pages.history import history_page
from secondbatch.web.pages.home import home_page
from secondbatch.web.pages.predict import PredictPage
from secondbatch.web.pages.quiz import QuizPage
from secondbatch.web.widgets.frame import STATIC, Filters, problem_page


def build_app(trainer: Trainer) -> FastAPI:
    @ui.page("/")
    def home() -> None:
        home_page(trainer)

    @ui.page("/practise/{kind}")
    def browse(kind: str, area: str | None = None, difficulty: str | None = None) -> None:
        browse_page(trainer, kind, Filters(area, difficulty))

    @ui.page("/item/{item_id}")
    def item(item_id: str, area: str | None = None, difficulty: str | None = None) -> None:
        filters = Filters(area, difficulty)
        match trainer.bank[item_id]:
            case Drill() as drill:
                drill_page(trainer, drill)
            case Exercise() as exercise:
                ExercisePage(trainer, ExerciseRound(trainer, exercise))
            case Blanks() as task:
                BlanksPage(trainer, task)
            case Predict() as generator:
                PredictPage(trainer, generator, filters)
            case Quiz() as quiz:
                QuizPage(trainer, quiz, filters)

    @ui.page("/exam")
    def exam(review: str | None = None) -> None:
        exam_page(trainer, review)

    @ui.page("/history")
    def history(page: int = 1) -> None:
        history_page(trainer, min(max(page, 1), 10**6))

    app.add_static_files("/static", STATIC, max_cache_age=0)
    app.on_page_exception(problem_page)
    app.on_exception(_notify)
    server = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    ui.run_with(
        server,
        title="secondbatch",
        favicon=Path(STATIC, "icon.svg").read_text(encoding="utf-8"),
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return server


def _notify(error: Exception) -> None:
    message = str(error) if isinstance(error, UserError) else "Something went wrong. The terminal has the details."
    with contextlib.suppress(RuntimeError):  # raised where no page is open
        ui.notify(message, type="negative", multi_line=True, close_button="Close", timeout=0)

"""A verdict: its findings, plots, traceback and output."""

from typing import Any

from nicegui import ui

from secondbatch.core.findings import Finding
from secondbatch.core.prose import counted
from secondbatch.grading.verdict import Plot, Verdict
from secondbatch.web.widgets.prose import listing
from secondbatch.web.widgets.tags import div, tag

# These read on both the light and the dark background.
_YOURS, _RIGHT, _AXES, _GRID = "#e8590c", "#1f9d6b", "#868e96", "rgba(134, 142, 150, 0.18)"
_RANGE_FOR_LOG_SCALE = 200


def banner(passed: bool, title: str, text: str = "") -> ui.element:
    with div(f"banner {'good' if passed else 'bad'}", tabindex=-1) as element:
        tag("strong", text=title)
        if text:
            tag("p", text=text)
    return element


def verdict_banner(verdict: Verdict) -> ui.element:
    if verdict.passed:
        return banner(True, "Passed", verdict.message.removeprefix("Passed. "))
    if verdict.findings:
        return banner(False, f"Not yet: your run shows {counted(len(verdict.findings), 'fault')}")
    return banner(False, "Not yet", verdict.message)


def marks_of(verdict: Verdict) -> dict[int, str]:
    marks = {verdict._details.line: "stopped here"} if verdict._details.line else {}
    return marks | {finding.line: finding.rule for finding in reversed(verdict.findings)}


def evidence(verdict: Verdict, code: str) -> None:
    details = verdict._details
    for finding in verdict.findings:
        _finding(finding, code)
    if details.traceback:
        output_block("Traceback", details.traceback)
    if details.plots:
        with div("plots"):
            for plot in details.plots:
                with tag("figure", "plot"):
                    tag("figcaption", text=plot.title)
                    ui.echart(_chart(plot), renderer="svg").classes("chart")
    if details.mismatch:
        tag("p", "aside", details.mismatch)
    if details.output.strip():
        output_block("Your code printed", details.output)


def output_block(title: str, text: str) -> None:
    with div("output"):
        div("caption", title)
        tag("pre", text=text.rstrip(), tabindex=0)


def _finding(finding: Finding, code: str) -> None:
    with tag("article", f"finding {finding.severity}"):
        with div("eyebrow"):
            tag("span", "severity", finding.severity)
            tag("span", text=f"line {finding.line}")
            tag("code", text=finding.rule)
        tag("h3", text=finding.message)
        listing(code, marked=[finding.line], only={finding.line, *(note.line for note in finding.notes)})
        with tag("dl"):
            for name, text in (("Evidence", finding.evidence), ("So", finding.consequence), ("Fix", finding.fix)):
                tag("dt", text=name)
                tag("dd", text=text)


def _chart(plot: Plot) -> dict[str, Any]:
    values = [value for value in plot.yours + plot.right if value is not None]
    logarithmic = bool(values) and min(values) > 0 and max(values) / min(values) > _RANGE_FOR_LOG_SCALE
    axis = {"axisLabel": {"color": _AXES}, "axisLine": {"lineStyle": {"color": _GRID}}, "axisTick": {"show": False}}
    curves = (("Yours", plot.yours, _YOURS, "solid"), ("Right", plot.right, _RIGHT, "dashed"))
    return {
        "animation": False,
        "aria": {"enabled": True},
        "grid": {"left": 44, "right": 14, "top": 30, "bottom": 40},
        "legend": {"top": 0, "right": 4, "textStyle": {"color": _AXES}},
        "tooltip": {"trigger": "axis", "renderMode": "richText"},
        "xAxis": {
            **axis,
            "type": "category",
            "boundaryGap": False,
            "data": list(range(1, max(len(plot.yours), len(plot.right)) + 1)),
            "name": plot.x_label,
            "nameLocation": "middle",
            "nameGap": 24,
            "nameTextStyle": {"color": _AXES},
        },
        "yAxis": {
            **axis,
            "type": "log" if logarithmic else "value",
            "splitNumber": 4,
            "splitLine": {"lineStyle": {"color": _GRID}},
        },
        "series": [
            {
                "name": name,
                "type": "line",
                "data": [value and float(f"{value:.5g}") for value in curve],
                "color": colour,
                "showSymbol": len(curve) < 10,
                "lineStyle": {"width": 2, "type": dashes},
            }
            for name, curve, colour, dashes in curves
        ],
    }

import pytest
from rules.harness import watched
from secondbatch.core.events.run import Event
from secondbatch.core.findings import Report
from secondbatch.rules import all_rules, rule_named
from secondbatch.rules._engine import handler_name
from secondbatch.rules._evaluations import Evaluations
from secondbatch.rules._updates import Updates

STALE = """
for x, y in loader:
    F.cross_entropy(model(x), y).backward()
    opt.step()
"""


def test_every_handler_matches_an_event():
    known = {handler_name(event) for event in Event.__subclasses__()}
    owners = [Updates, Evaluations, *all_rules().values()]
    assert [(o, name) for o in owners for name in dir(o) if name.startswith("on_") and name not in known] == []


@pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())
def test_every_rule_has_a_page_and_a_question(rule):
    assert rule.__module__.endswith(rule.name.replace("-", "_"))
    assert "```python" in rule.page()
    assert "?" in rule.question
    assert rule.name not in rule.question
    assert len(rule.answer) > 80
    assert set(rule.explains) <= set(all_rules())


def test_an_unknown_rule_gets_a_suggestion():
    with pytest.raises(LookupError, match="Did you mean stale-gradients"):
        rule_named("stale-gradient")


def test_a_report_survives_json():
    report, _ = watched(STALE)
    assert report.steps == 10
    assert Report.from_json(report.to_json()) == report


def test_a_bug_in_a_rule_costs_only_that_rule(monkeypatch):
    monkeypatch.setattr(rule_named("broken-graph"), "on_backward", lambda self, event: 1 / 0)
    report, error = watched(STALE)
    assert error is None
    assert [finding.rule for finding in report.findings] == ["stale-gradients"]
    assert [entry.rule for entry in report.not_checked if "ZeroDivisionError" in entry.reason] == ["broken-graph"]


def test_a_bug_at_the_heart_of_the_observer_never_stops_training(monkeypatch):
    monkeypatch.setattr("secondbatch.observe.backwards.walk", lambda roots: 1 / 0)
    report, error = watched(STALE)
    assert (error, report.findings) == (None, ())
    assert {entry.rule for entry in report.not_checked} == set(all_rules())

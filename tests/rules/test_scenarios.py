import pytest
from rules.harness import own_faults, scenarios, watched
from secondbatch.rules import all_rules


@pytest.mark.parametrize("scenario", scenarios(), ids=lambda scenario: scenario.title)
def test_reports_the_marked_lines_and_nothing_else(scenario):
    report, error = watched(scenario.source)
    assert (error is not None) == ("# raises" in scenario.title), repr(error)
    assert own_faults(report) == []
    assert sorted((finding.rule, finding.line) for finding in report.findings) == scenario.expected, report.findings
    assert all(finding.file == "train.py" and finding.evidence for finding in report.findings)


def test_every_rule_has_a_faulty_scenario():
    covered = {rule for scenario in scenarios() for rule, _ in scenario.expected}
    assert set(all_rules()) - covered == set()

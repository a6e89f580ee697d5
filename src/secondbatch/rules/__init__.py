"""Events in, findings out. Each module without a leading underscore is one rule; its docstring is its manual."""

from secondbatch.rules._engine import Engine, all_rules, rule_named
from secondbatch.rules._rule import Rule

__all__ = ["Engine", "Rule", "all_rules", "rule_named"]

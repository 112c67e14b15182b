"""Term lists, regular expressions and built-in rules, whose matches are always entities."""

from chaintag.rules.rule_set import Rules

__all__ = ["Rules"]

"""How a `rule=` argument becomes a rule, and how a rule is named in a memory file."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from hopfield.arguments import Array, one_of
from hopfield.errors import OwnObjectError
from hopfield.rules import RULES, Couplings, Rule

RuleLike: TypeAlias = str | Rule | Callable[[Array], Couplings | Array]


@dataclass(frozen=True, repr=False)
class _Function(Rule):
    function: Callable[[Array], Couplings | Array]

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", repr(self.function))

    def learn(self, patterns: Array) -> Couplings | Array:
        return self.function(patterns)


def to_rule(rule: RuleLike) -> Rule:
    """Read a `rule=` argument."""
    if isinstance(rule, Rule):
        return rule
    if isinstance(rule, type):
        raise ValueError(f"rule is the class {rule.__name__}; expected an instance of it")
    return _Function(rule) if callable(rule) else RULES[one_of("rule", rule, RULES)]()


def describe_rule(rule: Rule) -> dict[str, Any]:
    """The name and settings of a rule. A user's own has only a description."""
    for name, kind in RULES.items():
        if type(rule) is kind:
            return {"name": name, "settings": asdict(rule)}  # type: ignore[call-overload]
    return {"own": repr(rule) if isinstance(rule, _Function) else type(rule).__name__}


def restore_rule(saved: dict[str, Any], rule: RuleLike | None = None) -> Rule:
    """Undo `describe_rule`; `rule` is the user's own."""
    OwnObjectError.check("rule", saved.get("own"), rule)
    if rule is not None:
        return to_rule(rule)
    return RULES[one_of("rule", saved["name"], RULES)](**saved["settings"])

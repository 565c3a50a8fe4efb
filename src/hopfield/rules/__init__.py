"""Learning rules: patterns in, couplings out."""

from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings
from hopfield.rules.hebb import Hebb
from hopfield.rules.projection import Projection
from hopfield.rules.ridge import Ridge
from hopfield.rules.storkey import Storkey

RULES: dict[str, type[Rule]] = {
    "hebb": Hebb,
    "storkey": Storkey,
    "projection": Projection,
    "ridge": Ridge,
}
"""The rules that have a name. Each is a frozen dataclass whose fields are its settings."""

__all__ = ["RULES", "Couplings", "Hebb", "Projection", "Ridge", "Rule", "Storkey"]

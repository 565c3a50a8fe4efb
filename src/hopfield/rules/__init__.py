"""Learning rules: patterns in, couplings out."""

from hopfield.rules.base import Rule
from hopfield.rules.centered import Centered
from hopfield.rules.couplings import Couplings
from hopfield.rules.etam import Etam
from hopfield.rules.hebb import Hebb
from hopfield.rules.margin import Margin
from hopfield.rules.mpf import Mpf
from hopfield.rules.projection import Projection
from hopfield.rules.ridge import Ridge
from hopfield.rules.storkey import Storkey
from hopfield.rules.unlearning import Unlearning

RULES: dict[str, type[Rule]] = {
    "hebb": Hebb,
    "centered": Centered,
    "storkey": Storkey,
    "projection": Projection,
    "ridge": Ridge,
    "margin": Margin,
    "etam": Etam,
    "mpf": Mpf,
    "unlearning": Unlearning,
}
"""The rules that have a name. Each is a frozen dataclass whose fields are its settings."""

__all__ = [
    "RULES",
    "Centered",
    "Couplings",
    "Etam",
    "Hebb",
    "Margin",
    "Mpf",
    "Projection",
    "Ridge",
    "Rule",
    "Storkey",
    "Unlearning",
]

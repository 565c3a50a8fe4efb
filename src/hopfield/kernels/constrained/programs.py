"""Metropolis dynamics on 0/1 variables in one-hot groups, under linear constraints.

Moves keep the groups one-hot. Each other constraint has a price on its violation, which rises while
it is broken and falls while all hold, so the state wanders along the edge of what is feasible.
"""

from typing import NamedTuple

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import accepts, below
from hopfield.kernels.jit import bare_kernel, inline

COST, RECORD, BROKEN = 0, 1, 2
PRICE_STEP, HIGHEST_PRICE = 1.05, 1e250


class Rows(NamedTuple):
    """A CSR matrix."""

    starts: Array
    columns: Array
    values: Array


class Program(NamedTuple):
    """The fixed side of the problem."""

    linear: Array  # (variables,)
    pairs: Rows  # (variables, variables), symmetric with no diagonal
    groups: Array  # (variables,): each one's group, or -1
    members: Rows  # (constraints, variables)
    shares: Rows  # Its transpose.
    low: Array  # (constraints,)
    high: Array


class State(NamedTuple):
    """The variables, and what follows from them."""

    bits: Array  # (variables,) of int8
    chosen: Array  # (groups,): the member that is on
    sums: Array  # (constraints,)
    prices: Array  # (constraints,)
    totals: Array  # The cost, the lowest feasible cost so far, and the count of broken constraints.
    flipped: Array  # (4,): the variables that the move in hand has changed


@inline
def _violation(program: Program, state: State, row: int) -> float:
    return float(max(program.low[row] - state.sums[row], state.sums[row] - program.high[row], 0.0))


@bare_kernel
def _flip(program: Program, state: State, variable: int) -> float:
    """Flip a variable, and return the rise in what the broken constraints cost."""
    sign = 1 - 2 * state.bits[variable]
    state.bits[variable] += sign
    if sign > 0 and program.groups[variable] >= 0:
        state.chosen[program.groups[variable]] = variable
    starts, rows, shares = program.shares
    rise = 0.0
    for at in range(starts[variable], starts[variable + 1]):
        before = _violation(program, state, rows[at])
        state.sums[rows[at]] += sign * shares[at]
        after = _violation(program, state, rows[at])
        rise += state.prices[rows[at]] * (after - before)
        state.totals[BROKEN] += int(after > 0) - int(before > 0)
    return rise


@inline
def _flip_cost(program: Program, bits: Array, variable: int) -> float:
    starts, others, weights = program.pairs
    field: float = program.linear[variable]
    for at in range(starts[variable], starts[variable + 1]):
        field += weights[at] * bits[others[at]]
    return -field if bits[variable] else field


@inline
def _pick(rows: Rows, row: int, stream: Array) -> int:
    """A random column among the entries of a row, or -1."""
    count = rows.starts[row + 1] - rows.starts[row]
    return int(rows.columns[rows.starts[row] + below(stream, count)]) if count else -1


@inline
def _try_move(
    program: Program, state: State, variable: int, temperature: float, stream: Array
) -> None:
    """Switch a variable and, half the time, another in a constraint that this disturbed."""
    change, rise, count = 0.0, 0.0, 0
    for _ in range(1 + below(stream, 2)):
        group = program.groups[variable]
        if group >= 0 and state.bits[variable]:
            break
        for one in (state.chosen[group] if group >= 0 else -1, variable):
            if one >= 0:
                change += _flip_cost(program, state.bits, one)
                rise += _flip(program, state, one)
                state.flipped[count] = one
                count += 1
        row = _pick(program.shares, state.flipped[below(stream, count)], stream)
        if row < 0:
            break
        variable = _pick(program.members, row, stream)
    if accepts(change + rise, temperature, stream):
        state.totals[COST] += change
    else:
        for at in range(count - 1, -1, -1):
            _flip(program, state, state.flipped[at])


@bare_kernel
def anneal(program: Program, state: State, best: Array, temperatures: Array, stream: Array) -> None:
    """Offer as many moves as there are variables at each temperature, and adjust the prices."""
    bits, totals, prices = state.bits, state.totals, state.prices
    for temperature in temperatures:
        for _ in range(len(bits)):
            _try_move(program, state, below(stream, len(bits)), temperature, stream)
            if not totals[BROKEN] and totals[COST] < totals[RECORD]:
                totals[RECORD] = totals[COST]
                for variable in range(len(bits)):
                    best[variable] = bits[variable]
        for row in range(len(prices)):
            if not totals[BROKEN]:
                prices[row] = max(prices[row] / PRICE_STEP, temperature)
            elif _violation(program, state, row):
                prices[row] = min(prices[row] * PRICE_STEP, HIGHEST_PRICE)

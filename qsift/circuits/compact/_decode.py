"""Information-set decoding: write a bit set as the XOR of few of the given ones."""

import numpy as np

from qsift.arrays import Indices
from qsift.circuits.compact.bitsets import ONE, ZERO, Words, count_ones, uniform
from qsift.compiled import kernel


@kernel()
def shortest_sum(table: Words, goals: int, swaps: int, stream: Words) -> tuple[int, Indices]:
    """One of the last `goals` columns of `table`, and other columns that add up to it.

    `table[word, column]` is overwritten with coordinates in a basis of the other columns, which
    must span the goals. Each swap changes one member of the basis, and then tries every goal with
    at most one term from outside it (Lee and Brickell's test, on Canteaut and Chabaud's walk).
    """
    words, terms = len(table), table.shape[1] - goals
    owners = np.full(64 * words, -1)
    taken, spare = np.zeros(words, np.uint64), np.zeros(table.shape[1], np.uint64)
    for term in range(terms - 1, -1, -1):
        row = _draw_row(table, term, ~taken, stream)
        if row >= 0:
            _pivot(table, term, row, spare)
            owners[row] = term
            taken[row >> 6] |= ONE << np.uint64(row & 63)
    best_goal, shortest, best = 0, len(owners) + 2, np.empty(len(owners) + 1, np.int64)
    for swap in range(swaps):
        goal = terms + swap % goals
        length = 1 + _lengths_with_each_term(table, goal, terms, spare)
        if length < shortest:
            best_goal, shortest = goal - terms, length
            _write_sum(table, goal, spare, length, owners, best)
        if shortest == 1:
            break
        term = int(uniform(stream) * terms)
        row = _draw_row(table, term, taken, stream)
        if row >= 0:
            _pivot(table, term, row, spare)
            owners[row] = term
    return best_goal, best[:shortest]


@kernel(_nrt=False)
def _draw_row(table: Words, column: int, allowed: Words, stream: Words) -> int:
    """A random allowed row in which the column has a 1, or -1."""
    count = 0
    for word in range(len(table)):
        count += count_ones(table[word, column] & allowed[word])
    skip = int(uniform(stream) * count)
    for word in range(len(table)):
        ones = table[word, column] & allowed[word]
        if skip < count_ones(ones):
            for _ in range(skip):
                ones &= ones - ONE
            return 64 * word + count_ones(~ones & (ones - ONE))
        skip -= count_ones(ones)
    return -1


@kernel(_nrt=False)
def _pivot(table: Words, column: int, row: int, masks: Words) -> None:
    """Make `column` the member of the basis that `row` stands for."""
    home, place = row >> 6, np.uint64(row & 63)
    for other in range(table.shape[1]):
        masks[other] = ZERO - ((table[home, other] >> place) & ONE)
    for word in range(len(table)):
        change = table[word, column] ^ (ONE << place if word == home else ZERO)
        for other in range(table.shape[1]):
            table[word, other] ^= change & masks[other]


@kernel(_nrt=False)
def _lengths_with_each_term(table: Words, goal: int, terms: int, lengths: Words) -> int:
    """Fill in how many members of the basis the goal needs beside each term. Returns the least."""
    for term in range(terms):
        lengths[term] = ZERO
    for word in range(len(table)):
        wanted = table[word, goal]
        for term in range(terms):
            lengths[term] += np.uint64(count_ones(table[word, term] ^ wanted))
    least = ~ZERO
    for term in range(terms):
        least = min(least, lengths[term])
    return int(np.int64(least))


@kernel(_nrt=False)
def _write_sum(
    table: Words, goal: int, lengths: Words, length: int, owners: Indices, found: Indices
) -> None:
    term = 0
    while lengths[term] + 1 != length:
        term += 1
    found[0], count = term, 1
    for row in range(len(owners)):
        if (table[row >> 6, goal] ^ table[row >> 6, term]) >> np.uint64(row & 63) & ONE:
            found[count] = owners[row]
            count += 1

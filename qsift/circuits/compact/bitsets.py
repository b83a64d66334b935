"""Columns of a pattern table as words with one bit for each pattern, and rows as groups."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Bits, Indices
from qsift.compiled import kernel

Words: TypeAlias = NDArray[np.uint64]
ZERO, ONE = np.uint64(0), np.uint64(1)


def pack(bits: Bits) -> Words:
    """Pack the last axis, low bit first."""
    padded = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 64), np.uint8)
    padded[..., : bits.shape[-1]] = bits
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def unpack(words: Words, count: int) -> Bits:
    """The inverse of `pack`."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little")


def group_rows(bits: Bits) -> tuple[Indices, Indices]:
    """The first row of each set of equal rows, and the set that each row belongs to."""
    if bits.shape[1] <= 62:
        keys = bits @ (1 << np.arange(bits.shape[1]))
    else:
        words = pack(bits)
        keys = words.view(np.dtype((np.void, 8 * words.shape[1]))).ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first, group


def varying(bits: Bits) -> Indices:
    """The columns that are not constant."""
    return np.flatnonzero((bits != bits[0]).any(axis=0))


@kernel()
def count_ones(word: np.uint64) -> int:
    """LLVM turns this sequence into one instruction."""
    word = word - ((word >> ONE) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@kernel(_nrt=False)
def bit(sets: Words, index: int, position: int) -> np.uint64:
    """One bit of one of the sets."""
    return np.uint64((sets[index, position >> 6] >> np.uint64(position & 63)) & ONE)


@kernel(_nrt=False)
def uniform(stream: Words) -> float:
    """A number in [0, 1) from Knuth's linear generator. It only breaks ties in a search."""
    stream[0] = stream[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(stream[0] >> np.uint64(11))) * 2.0**-53

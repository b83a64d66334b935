"""One way to turn a `seed` argument into random numbers, with no global generator.

An int or a `SeedSequence` gives the same numbers every time. A `Generator` is drawn from, so two
calls that share one differ while the whole run replays. `None` takes fresh entropy.
"""

from typing import TypeAlias

import numpy as np

from qsift.errors import check_count

Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None


def sequence(seed: Seed) -> np.random.SeedSequence:
    """The root that all other randomness of one call derives from."""
    if isinstance(seed, np.random.SeedSequence):
        return seed
    if isinstance(seed, np.random.Generator):
        return np.random.SeedSequence(int(seed.integers(2**63)))
    return np.random.SeedSequence(None if seed is None else check_count("seed", seed, minimum=0))


def generator(seed: Seed) -> np.random.Generator:
    """A NumPy generator for this seed."""
    return seed if isinstance(seed, np.random.Generator) else np.random.default_rng(sequence(seed))


def child(root: np.random.SeedSequence, *key: int) -> np.random.SeedSequence:
    """The independent stream named by `key`. Unlike `spawn`, this leaves `root` as it was."""
    return np.random.SeedSequence(root.entropy, spawn_key=(*root.spawn_key, *key))


def children(seed: Seed, count: int) -> list[np.random.SeedSequence]:
    """`count` independent streams; stream i is the same whatever `count` is."""
    root = sequence(seed)
    return [child(root, index) for index in range(count)]


def integer(seed: Seed) -> int:
    """A seed for another library: below 2**31, and unrelated for neighbouring seeds."""
    return int(sequence(seed).generate_state(1)[0] >> 1)

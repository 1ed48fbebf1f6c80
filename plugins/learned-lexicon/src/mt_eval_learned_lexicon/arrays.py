"""Small operations on arrays of whole numbers."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.floating]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate `range(start, start + length)` for each start and length."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def sorted_order(values: Ints) -> tuple[Ints, Ints]:
    """The places of the values from the least up, with ties as they stand, and those values.

    Sorting each with its place in one number is several times faster than `argsort`. There is room
    for both if the largest value times their count is under 2 ** 62.
    """
    bits = len(values).bit_length()
    packed = np.sort(values << bits | np.arange(len(values)))
    return packed & ((1 << bits) - 1), packed >> bits


def run_starts(values: Ints) -> NDArray[np.bool_]:
    """Whether each value differs from the one before."""
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return is_new


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's place among them."""
    order, ordered = sorted_order(values)
    is_new, places = run_starts(ordered), np.empty_like(values)
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places

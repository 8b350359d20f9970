"""Where a human genome has one copy."""

import numpy as np

from clonesmith.formats.genome import Contigs, place_of

# By the length of X: where the first pseudoautosomal region ends, and where the second starts.
_X_BETWEEN_PARS = {
    155_270_560: (2_699_520, 154_931_043),  # GRCh37
    156_040_895: (2_781_479, 155_701_382),  # GRCh38
    154_259_566: (2_394_410, 153_925_834),  # T2T-CHM13
}


def x_outside_pars(contigs: Contigs) -> np.ndarray:
    """As (n, 2) places. On an X of unknown length, all of it."""
    x = contigs.find("X")
    if x is None:
        return np.empty((0, 2), np.int64)
    start, end = _X_BETWEEN_PARS.get(contigs.lengths[x], (0, contigs.lengths[x]))
    return np.array([[place_of(x, start), place_of(x, end)]])


def whole_y(contigs: Contigs) -> np.ndarray:
    """As (n, 2) places. Its PARs count too, since references mask them and their reads align to X."""
    y = contigs.find("Y")
    return np.empty((0, 2), np.int64) if y is None else np.array([contigs.span(y)])


def haploid_stretches(contigs: Contigs, sex: str) -> np.ndarray:
    """Where there is only haplotype 1, as sorted (n, 2) places."""
    if sex != "male":
        return np.empty((0, 2), np.int64)
    return np.sort(np.concatenate([x_outside_pars(contigs), whole_y(contigs)]), axis=0)

"""The trinucleotide spectrum of the drawn SNVs, read afresh from the reference."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError
from clonesmith.formats.reference import Reference
from clonesmith.tumour.channels import SBS96, sbs_channel
from clonesmith.verify.truth import Truth


@dataclass(frozen=True, slots=True)
class Spectrum:
    observed: np.ndarray  # counts, in the order of SBS96
    expected: np.ndarray  # shares; all 0 if the run gives none

    @property
    def cosine(self) -> float:
        sizes = np.linalg.norm(self.observed) * np.linalg.norm(self.expected)
        return float(self.observed @ self.expected / sizes) if sizes else float("nan")


def count_spectrum(truth: Truth, fasta: Path | None) -> Spectrum:
    """With no reference, nothing is observed."""
    variants = truth.variants
    changes: Counter[tuple[bytes, str]] = Counter()
    if fasta is not None:
        with tempfile.TemporaryDirectory() as scratch:
            reference = Reference(fasta, Path(scratch), truth.contigs)
            for row in np.flatnonzero(variants.drawn).tolist():
                place, ref, alt = int(variants.places[row]), variants.refs[row], variants.alts[row]
                if len(ref) == len(alt) == 1:
                    context = reference.fetch(place - 1, place + 2)
                    if chr(context[1]) != ref:
                        raise InputError(
                            f"{fasta} has {chr(context[1])} at {truth.contigs.position_text(place)}, where the "
                            f"truth has {ref}; give the run's own reference with --reference"
                        )
                    changes[context, alt] += 1
    channels: Counter[str | None] = Counter()
    for (context, alt), count in changes.items():
        channels[sbs_channel(context, alt.encode())] += count
    expected = [truth.run.spectrum.get(channel, 0.0) for channel in SBS96]
    return Spectrum(np.array([channels[channel] for channel in SBS96]), np.array(expected))

"""Somatic mutations of several samples in one shape, whether they came from a MAF or a VCF."""

from dataclasses import dataclass

import pandas as pd

# Most severe first: each effect, with its MAF classifications and Sequence Ontology terms in lower case.
_TERMS = {
    "splice_site": "splice_site splice_site_snp splice_site_del splice_site_ins splice_acceptor_variant "
    "splice_donor_variant exon_loss_variant transcript_ablation",
    "nonsense": "nonsense_mutation stop_gained",
    "frameshift": "frame_shift_del frame_shift_ins frameshift_variant",
    "nonstop": "nonstop_mutation stop_codon_del stop_codon_ins stop_lost",
    "start_lost": "translation_start_site start_codon_snp start_codon_del start_codon_ins start_lost",
    "inframe": "in_frame_del in_frame_ins inframe_deletion inframe_insertion protein_altering_variant "
    "conservative_inframe_deletion conservative_inframe_insertion disruptive_inframe_deletion "
    "disruptive_inframe_insertion",
    "missense": "missense_mutation missense_variant rare_amino_acid_variant",
    "synonymous": "silent synonymous_variant stop_retained_variant start_retained_variant",
    "other": "intron igr rna lincrna 3'utr 5'utr 3'flank 5'flank splice_region targeted_region unknown "
    "de_novo_start_inframe de_novo_start_outofframe could_not_determine",
}
EFFECTS = tuple(_TERMS)
EFFECT_OF_TERM = {term: effect for effect, terms in _TERMS.items() for term in [effect, *terms.split()]}
POPULATION_AF = ("MAX_AF", "gnomAD_AF", "gnomADe_AF", "gnomADg_AF", "gnomAD_exome_AF", "ExAC_AF")


@dataclass(frozen=True, eq=False)
class Mutations:
    """`rows` has one row per sample and allele.

    Its columns are `sample`, `contig`, `start` and `end` (0-based, half-open; an insertion spans the two
    bases beside it), `allele`, `effect` (one of EFFECTS, or "" if unannotated) and `passed`. Where the file
    gives them and they were asked for, `vaf`, `depth` and `population_af` follow.
    """

    rows: pd.DataFrame
    samples: list[str]  # those without a mutation too, where the format records them
    has_normal: bool = False  # whether a VCF column was taken as a normal

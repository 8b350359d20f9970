"""XA, OA, OC, OP and Ultima's per-base tags still describe a read after it is edited."""

from array import array

import pysam
import pytest
from Bio.Seq import reverse_complement
from recounting import DonorFolder, one_clone, primaries, records, rewrite

LENGTH = 6_000
EVENTS = [
    {"type": "snvs", "count": 30},
    {"type": "indels", "count": 8},
    {"type": "inversion", "region": "chr1:2001-4000"},
]


@pytest.fixture(scope="module")
def donor(small_donor, tmp_path_factory):
    """The contig `mirror` is the reverse complement of the start of chr1, so every read fits there too."""
    donor = DonorFolder(tmp_path_factory.mktemp("donor"))
    mirror = reverse_complement(small_donor.bases("chr1", 0, LENGTH))
    (donor.folder / "ref.fa").write_text(f"{small_donor.reference.read_text()}>mirror\n{mirror}\n")
    donor.vcf.symlink_to(small_donor.vcf)
    header = pysam.AlignmentFile(str(small_donor.bam)).header.to_dict()
    header["SQ"].append({"SN": "mirror", "LN": LENGTH})

    def tagged(read):
        starts = read.reference_start, read.next_reference_start
        if read.reference_id or read.next_reference_id or max(starts) > 5_500 or read.cigarstring != "150M":
            return []
        start, distance = read.reference_start + 1, read.get_tag("NM")
        read.set_tag(
            "XA", f"mirror,{'-+'[read.is_reverse]}{LENGTH - read.reference_end + 1},150M,{distance};"
        )
        read.set_tag("OA", f"chr1,{start},{'+-'[read.is_reverse]},150M,60,{distance};")
        read.set_tag("OC", "150M")
        read.set_tag("OP", start)
        read.set_tag("t0", pysam.qualities_to_qualitystring(read.query_qualities))
        read.set_tag("tp", array("b", read.query_qualities))
        return [read]

    rewrite(small_donor.bam, donor.bam, tagged, header)
    return donor


@pytest.fixture(scope="module")
def edited(donor, tmp_path_factory):
    """Each record whose bases are new, with the donor's."""
    out = donor.simulate(one_clone(EVENTS, depth={"tumour": 12, "normal": 0}), tmp_path_factory.mktemp("out"))
    given = primaries(donor.bam)
    pairs = [(read, given[read.query_name, read.is_read2]) for read in records(out / "tumour.bam")]
    changed = [(read, old) for read, old in pairs if read.query_sequence != old.query_sequence]
    for letter in "IDH":
        assert any(letter in read.cigarstring for read, _ in changed)
    return changed


def edit_distance(donor, read, contig, position, strand, cigar):
    """Of a whole read, placed as a tag says."""
    placed = pysam.AlignedSegment()
    placed.reference_start, placed.cigarstring = int(position) - 1, cigar
    bases = read.query_sequence
    bases = bases if (strand == "-") == read.is_reverse else reverse_complement(bases)
    assert placed.infer_query_length() == len(bases)
    known = donor.bases(contig, 0, LENGTH + 500)
    wrong = sum(bases[index] != known[at] for index, at in placed.get_aligned_pairs(matches_only=True))
    return wrong + sum(length for operation, length in placed.cigartuples if operation in (1, 2))


def test_alternatives_fit_the_new_bases(donor, edited):
    """All but those of a read that lies wholly past a junction, and so fits none of its old places."""
    stayed = [read for read, old in edited if read.get_overlap(old.reference_start, old.reference_end) > 75]
    assert len(stayed) > 0.8 * len(edited)
    for read in (read for read in stayed if not read.is_supplementary):
        for entry in read.get_tag("XA").split(";")[:-1]:
            contig, place, cigar, distance = entry.split(",")
            assert int(distance) == edit_distance(donor, read, contig, place[1:], place[0], cigar)
    gapped = [read for read, _ in edited if set(read.cigarstring) & set("ID") and not read.has_tag("SA")]
    # The mirror is an exact copy, so a read fits it as well as it fits chr1.
    assert all(read.get_tag("XA").endswith(f",{read.get_tag('NM')};") for read in gapped)
    assert all(read.has_tag("XA") for read, _ in edited)


def test_earlier_alignments_fit_the_new_bases(donor, edited):
    for read, _ in edited:
        contig, position, strand, cigar, _, distance = read.get_tag("OA").rstrip(";").split(",")
        assert int(distance) == edit_distance(donor, read, contig, position, strand, cigar)
        earlier = pysam.AlignedSegment()
        earlier.reference_start, earlier.cigarstring = read.get_tag("OP") - 1, read.get_tag("OC")
        assert earlier.infer_query_length() == read.query_length
        assert earlier.get_overlap(read.reference_start, read.reference_end) > 0


def test_ultimas_tags_stay_with_their_qualities(edited):
    assert any(read.is_reverse != old.is_reverse for read, old in edited)
    for read, _ in edited:
        assert list(read.get_tag("tp")) == list(read.query_qualities)
        assert read.get_tag("t0") == pysam.qualities_to_qualitystring(read.query_qualities)

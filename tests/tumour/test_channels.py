"""Channels of variants, worked out by hand."""

import pytest

from clonesmith.formats.reference import Reference
from clonesmith.tumour.channels import CHANNELS, classify

# Each is the sequence, with the change as [ref>alt], and its channel.
CASES = [
    ("GA[C>T]GA", "A[C>T]G"),
    ("TC[G>A]TC", "A[C>T]G"),
    ("CT[A>C]GG", "C[T>G]A"),
    ("G[AC>AA]TT", "A[C>A]T"),
    ("A[CC>TT]A", "CC>TT"),
    ("A[GG>AA]A", "CC>TT"),
    ("A[GA>TT]A", "TC>AA"),
    ("A[CG>AA]A", "CG>TT"),
    ("C[AT>TG]C", "AT>CA"),
    ("GA[C>]TG", "1:Del:C:0"),
    ("CTGG[G>]GTC", "1:Del:C:3"),
    ("CG[A>]AAAAAAAAG", "1:Del:T:5"),
    ("CGTTT[>T]GA", "1:Ins:T:3"),
    ("CA[>G]TC", "1:Ins:C:0"),
    ("GGCACA[CA>]CATT", "2:Del:R:3"),
    ("GG[CA>]TTG", "2:Del:R:0"),
    ("GG[CA>]CTG", "2:Del:M:1"),
    ("CCAG[TAG>]CC", "3:Del:M:2"),
    ("CC[TAGGCAT>]TAGGCAGG", "5:Del:M:5"),
    ("CC[TAGGCAT>]TAGGCATTAC", "5:Del:R:1"),
    ("CCAGT[>AGT]AGTCC", "3:Ins:R:2"),
    ("CC[>AGTA]AGCC", "4:Ins:R:0"),
    ("C[C>CAGTAGG]TT", "5:Ins:R:0"),
    ("GN[C>T]GA", None),
    ("GA[CG>T]GA", None),
    ("GA[CGT>TAA]GA", None),
]


@pytest.mark.parametrize(("case", "channel"), CASES)
def test_a_variant_in_any_spelling_gets_its_channel(tmp_path, case, channel):
    before, ref, alt, after = case.replace("[", ">").replace("]", ">").split(">")
    (tmp_path / "ref.fa").write_text(f">1\n{before}{ref}{after}\n")
    found = classify(
        Reference(tmp_path / "ref.fa", tmp_path / "index"), len(before), ref.encode(), alt.encode()
    )
    assert (found and found[1]) == channel
    assert found is None or channel in CHANNELS[found[0]]


@pytest.mark.parametrize(("kind", "table"), [("snvs", "SBS"), ("doublets", "DBS"), ("indels", "ID")])
def test_the_channels_are_cosmics(shared, kind, table):
    lines = (shared / f"data/signatures/COSMIC_v3.4_{table}_GRCh37.txt").read_text().splitlines()
    assert list(CHANNELS[kind]) == [line.split("\t")[0] for line in lines[1:]]

import pytest

from clonesmith.formats.genome import Contigs


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["chr22", "chrX", "chrY", "chrM"], {"22.0": 0, "23": 1, "x": 1, "24": 2, "MT": 3, "21": None}),
        (["22", "23", "24"], {"chr22": 0, "chrX": 1, "Y": 2}),
        (["chr23", "chr24", "chrX"], {"23": 0, "24": 1, "X": 2, "Y": None}),
        (["23", "24", "25"], {"chr23": 0, "X": None, "Y": None}),
    ],
    ids=["human", "numbered human", "horse", "zebrafish"],
)
def test_a_contig_is_found_under_its_other_spellings(names, found):
    contigs = Contigs(names, [100] * len(names))
    assert {name: contigs.find(name) for name in found} == found

import gzip

import pytest

from clonesmith.errors import InputError
from clonesmith.tumour.channels import CHANNELS, SBS96
from clonesmith.tumour.processes import Processes

TABLE = "Type\tMine\tUV\n" + "".join(f"{name}\t{row}\t1\n" for row, name in enumerate(SBS96))


@pytest.mark.parametrize(
    ("file", "kind", "name", "channel", "share"),
    [
        ("COSMIC_v2_SBS_GRCh37.txt", "snvs", "signature 1", "A[C>A]C", 0.009149340734),
        ("sa_cosmic2.tsv", "snvs", "Signature_2", "A[C>A]C", 0.000619107232),
        ("COSMIC_v3.4_SBS_GRCh37.txt", "snvs", "sbs 7A", "A[C>A]T", 0.000248161),
        ("COSMIC_v3.4_SBS_GRCh38.txt", "snvs", "SBS4", "A[C>A]G", 0.01611596),
        ("snv_COSMIC_v3.1_reference.txt", "snvs", "SBS-3", "A[C>A]T", 0.012204882),
        ("COSMIC_v3.4_DBS_GRCh37.txt", "doublets", "dbs8", "AC>CT", 0.317886928),
        ("COSMIC_v3.4_ID_GRCh37.txt", "indels", "ID3", "1:Del:C:1", 0.20887617),
    ],
)
def test_every_published_layout_is_read(shared, file, kind, name, channel, share):
    mix = Processes([shared / "data/signatures" / file]).mix(kind, {name: 1})
    assert mix[CHANNELS[kind].index(channel)] == pytest.approx(share, rel=2e-3)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "My signatures\r\n\r\n" + TABLE.replace("\t", ";").replace("\n", "\r\n").lower(),
        TABLE.replace("Type", "").replace("\t", ","),
        "\n".join([TABLE.splitlines()[0], *TABLE.splitlines()[:0:-1]]),
    ],
    ids=["plain", "spreadsheet", "unnamed", "reversed"],
)
def test_a_table_of_counts_is_scaled_and_replaces_a_built_in_namesake(tmp_path, text):
    (tmp_path / "table").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    mix = Processes([tmp_path / "table"]).mix("snvs", {"mine": 3, "uv": 1})
    assert mix == pytest.approx([0.75 * row / 4560 + 0.25 / 96 for row in range(96)])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A[C>A]C\t1\t1\n", "", r"lacks 1 of the 96 channels, such as A\[C>A\]C"),
        ("A[C>A]C", "A[C>A]A", "line 3.*an earlier row"),
        ("A[C>A]C", "AA[C>A]CC", "line 3.*not an SBS96, DBS78 or ID83 channel"),
        ("C\t1\t1", "C\t-1\t1", "line 3: Mine.*negative"),
        ("C\t1\t1", "C\tlow\t1", "line 3: Mine.*not a number"),
        ("UV", "MINE", "no two under one name"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, old, new, message):
    (tmp_path / "table").write_text(TABLE.replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        Processes([tmp_path / "table"])


def test_a_name_that_differs_between_tables_is_refused_only_when_used(tmp_path):
    (tmp_path / "a").write_text(TABLE)
    (tmp_path / "b").write_text(TABLE.replace("\t95\t", "\t9\t"))
    processes = Processes([tmp_path / "a", tmp_path / "b"])
    assert processes.mix("snvs", {"UV": 1}) == pytest.approx(1 / 96)
    with pytest.raises(InputError, match="'Mine' differs between"):
        processes.mix("snvs", {"Mine": 1})

"""Answer files that are malformed, or only saved another way."""

import gzip
import re

import numpy as np
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.plain_numbers import number_blocks
from clonesmith.scoring.score import load, score, validate
from clonesmith.scoring.truth_files import Call, write_smchet_truth

GOOD = {
    "1A": "0.8\n",
    "1B": "2\n",
    "1C": "1\t1\t0.8\n2\t1\t0.3\n3\t1\tNA\n",
    "2A": "1\n2\n2\n",
    "3A": "1\t0\n2\t1\n",
    "2B": "1\t0\t0\n0\t1\t0.5\n0\t0.5\t1\n",
    "3B": "0\t1\t1\n0\t0\t0\n0\t0\t0\n",
}
MALFORMED = [
    ("1A", "", 1, "empty"),
    ("1A", "1.2\n", 1, "from 0 to 1"),
    ("1A", "\nnan\n", 2, "not a finite number"),
    ("1A", "0,8\n", 1, "decimal point"),
    ("1A", "0.8\n0.7\n", 2, "one number"),
    ("1B", "0\n", 1, "whole number from 1"),
    ("1B", "2.5\n", 1, "whole number from 1"),
    ("1C", "1\t2\t0.8\n3\t1\t0.3\n", 2, "ids must run"),
    ("1C", "1\t3\t0.8\n2\t0\t0.3\n", 2, "SNV count is 0"),
    ("1C", "1\t2\t0.8\n2\t1\t-0.1\n", 2, "prevalence is -0.1"),
    ("1C", "1\t2\t0.8\n2\t2\t0.3\n", 2, "add up to 4, but there are 3"),
    ("1C", "1\t2\t0.8\n2\t1\n", 2, "2 values, but must have 3"),
    ("1C", "id\tsnvs\tcp\n1\t3\t0.8\n", 1, "no header"),
    ("2A", "1\n\n0\n2\n", 3, "cluster id is 0"),
    ("2A", "1\n2\n", 2, "2 rows, but there are 3 calls"),
    ("2A", "1\n2\n2\n2\n", 4, "4 rows, but there are 3 calls"),
    ("2A", "1\nx\n2\n", 2, "'x'"),
    ("2A", "1\n2\n3\n", 3, "not among the 2 clusters"),
    ("3A", "2\t0\n1\t2\n", 1, "ids must run"),
    ("3A", "1\t2\n2\t1\n", 1, "cycle"),
    ("3A", "1\t0\n2\t2\n", 2, "cycle"),
    ("3A", "1\t0\n2\t3\n", 2, "only 2 clusters"),
    ("3A", "1\t0\n2\t-1\n", 2, "parent is -1"),
    ("3A", "1\t0\n2\t1\n3\t1\n", 3, "no SNV in 2A"),
    ("2B", "", 1, "0 rows"),
    ("2B", "1 0 0\n0 1 0\n", 2, "2 rows, but there are 3"),
    ("2B", "1 0 0\n0 1 0\n0 0 1\n0 0 1\n", 4, "more rows"),
    ("2B", "1 0 0\n0 1\n0 0 1\n", 2, "2 values, but must have 3"),
    ("2B", "1 1\n1 1\n1 1\n", 1, "co-clustering matrix has 3"),
    ("2B", "1 0 0\n0 1 inf\n0 0 1\n", 2, "not a finite number"),
    ("2B", "1 0 0\n0 1 1.5\n0 1.5 1\n", 2, "column 3 is 1.5"),
    ("2B", "1 0 0\n0 0.9 0\n0 0 1\n", 2, "diagonal is 0.9"),
    ("2B", "1 0 0\n0 1 0.5\n0 0.4 1\n", 2, "symmetric"),
    ("3B", "", 1, "0 rows"),
    ("3B", "0 1 1\n0 0 0\n", 2, "2 rows, but there are 3"),
    ("3B", "0 1 1\n0 0 0\n0 0 0\n0 0 0\n", 4, "more rows"),
    ("3B", "0 1 1\n0 0.1 0\n0 0 0\n", 2, "diagonal is 0.1"),
    ("3B", "0 1 1\n0 0 -0.1\n0 0 0\n", 2, "from 0 to 1"),
    ("3B", "0 1 1\n0 0 0.3\n0 0.3 0\n", 2, "add up to 1.1"),
]


def write_truth(folder, clones):
    calls = [Call("1", position, "A", "C", clone) for position, clone in enumerate(clones, 1)]
    write_smchet_truth(folder, calls, {"a": None, "b": "a"}, {"tumour": {"a": 0.8, "b": 0.3}})


@pytest.fixture
def folder(tmp_path):
    write_truth(tmp_path, ["a", "b", None])
    for part, text in GOOD.items():
        (tmp_path / f"pred.{part}.txt").write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    "check", [score, lambda *folders: validate(*load(*folders))], ids=["score", "validate"]
)
@pytest.mark.parametrize(("part", "text", "line", "cause"), MALFORMED)
def test_the_message_has_file_line_and_cause(folder, check, part, text, line, cause):
    (folder / f"pred.{part}.txt").write_text(text)
    with pytest.raises(InputError, match=rf"pred\.{part}\.txt, line {line}: .*{re.escape(cause)}"):
        check(folder, folder)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
        lambda text: text.replace("\t", ",").encode() + b",,\n",
        lambda text: text.replace("\t", ";").encode(),
        lambda text: text.replace("\t", " ").replace("\n", " \n").rstrip().encode(),
    ],
    ids=["windows", "gzip", "blank lines", "commas", "semicolons", "spaces"],
)
def test_files_saved_another_way_score_the_same(folder, save):
    for part, text in GOOD.items():
        (folder / f"pred.{part}.txt").write_bytes(save(text))
    vcf = folder / "truth.scoring.vcf"
    vcf.write_bytes(vcf.read_bytes().replace(b"\n", b"\r\n"))
    assert set(score(folder, folder).values.values()) == {1}


def test_membership_probabilities_answer_2b_and_3b(folder):
    (folder / "pred.3B.txt").unlink()
    (folder / "pred.2B.txt").write_text("1 0\n0 1\n0.5 0.5\n")
    values = score(folder, folder).values
    assert (values["2B"], values["3B"]) == (1, 1)


def test_gaps_in_ids_are_legal_without_a_tree(folder):
    (folder / "pred.3A.txt").unlink()
    (folder / "pred.2A.txt").write_text("7\n9000000000\n7\n")
    assert score(folder, folder).values["2A"] == 1


@pytest.mark.parametrize(("missing", "needy"), [("2A", "3A"), ("2B", "3B")])
def test_sub_challenge_3_needs_sub_challenge_2(folder, missing, needy):
    (folder / f"pred.{missing}.txt").unlink()
    with pytest.raises(InputError, match=f"{needy}.txt: {needy} is scored together with {missing}"):
        score(folder, folder)


def test_one_true_snv_has_no_pairs(folder):
    write_truth(folder, ["a", None, None])
    with pytest.raises(InputError, match=r"scoring\.vcf has under two true SNVs"):
        score(folder, folder)


def test_a_vcf_without_verdicts(folder):
    (folder / "truth.scoring.vcf").write_text("#CHROM\n1\t5\t.\tA\tC\t.\tPASS\t.\n")
    with pytest.raises(InputError, match=r"scoring.vcf, line 2: the last column is '.', not True or False"):
        score(folder, folder)


def test_two_answers_to_one_part(folder, clonesmith):
    (folder / "other.1A.txt").write_text("0.5")
    done = clonesmith("score", "--truth", folder, "--prediction", folder, status=1)
    assert "more than one 1A file (other.1A.txt, pred.1A.txt)" in done.stderr


def test_wide_rows_whose_lengths_cancel_out(tmp_path):
    rows = ["\t".join(["0.12345678901234567"] * length) for length in (1000, 999, 1001)]
    (tmp_path / "m.txt").write_text("\n".join(rows))
    with pytest.raises(InputError, match="line 2: the row has 999 values"):
        np.vstack(list(number_blocks(tmp_path / "m.txt", 1000, 3)))


def test_one_answer_file_in_place_of_its_folder(folder):
    with pytest.raises(InputError, match="one of the SMC-Het files, give its folder"):
        score(folder, folder / "pred.2A.txt")

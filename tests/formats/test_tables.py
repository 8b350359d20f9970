import gzip
import math
import os

import pandas as pd
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.tables import numbers, read_table, read_written, whole_numbers, write_table

WANTED = {"sample": ("id",), "count": ()}


def read(tmp_path, content, wanted=WANTED, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, wanted, **options)


def column(*values):
    return pd.Series(values, index=range(2, 2 + len(values)), name="count", dtype=str)


@pytest.mark.parametrize(
    "content",
    [
        "sample\tcount\n007\t5\nNA\t12\n",
        "\ufeffSample count by site,,\r\n,,\r\n ID , Count ,\r\n007, 5 ,\r\n,,\r\nNA,12,\r\n",
        'sep=;\n"count";"note";"sample"\n5;"a;\nb";"007"\n12;;NA',
        "# made today\nsample   count\n007      5\n# a remark\nNA       12\n",
        "sample,count\r007,5\rsample,count\rNA,12\r",
        "sample\tcount\n1\t007\t5\n2\tNA\t12\n",
        gzip.compress(b"sample|count\n007|5\nNA|12\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "gzip",
)
def test_saved_forms_read_as_the_clean_table(tmp_path, content):
    assert read(tmp_path, content).to_dict("list") == {"sample": ["007", "NA"], "count": ["5", "12"]}


@pytest.mark.parametrize("title", ["Count per tumour", "Count,", "count"])
def test_a_title_that_names_the_column_is_not_the_header(tmp_path, title):
    assert read(tmp_path, f"{title}\nname,count\na,5\n", {"count": ()})["count"].tolist() == ["5"]


def test_rows_keep_their_line_numbers_and_other_columns(tmp_path):
    table = read(tmp_path, 'title\nID,note,count\n#1,"two\nlines",5\n\nb\n', others=True)
    assert table.to_dict("index") == {
        3: {"sample": "#1", "note": "two\nlines", "count": "5"},
        6: {"sample": "b", "note": "", "count": ""},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sample,total\na,1\n", "no column named 'count'"),
        ("sample,count,Count\na,1,2\n", "line 1: two columns are named"),
        ("sample,count\na,1\nb,1,803\n", "line 3: there are 3 cells under 2 column names"),
        ('sample,count\n"a,1\nb,2\n', "line 2: .*check its quotes"),
        ("sample,count\né,1\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b"sample,count\n" + b"a,1\n" * 99)[:-12], "damaged or truncated"),
        (gzip.compress(b"sample,count\na,1\n")[:-8] + bytes(8), "damaged or truncated"),
        (gzip.compress(b"")[:10] + b"\xff" * 40, "damaged or truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",  # gzip's bytes hold the time
)
def test_bad_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_pipe_is_refused_rather_than_half_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="is a pipe"):
        read_table(tmp_path / "pipe", WANTED)


def test_decimal_commas_are_read_only_when_they_cannot_be_thousands():
    values = numbers("f", column("0,125", "1,250", "3", "NA"), blank=["NA"]).tolist()
    assert values[:3] == [0.125, 1.25, 3]
    assert math.isnan(values[3])
    for ambiguous in (column("1,250", "3"), column("1,5", "2.5")):
        with pytest.raises(InputError, match=r"line 2: count is '1,.*decimal point"):
            numbers("f", ambiguous)


def test_whole_numbers_may_be_grouped_or_formatted():
    values = column("7", "1,803", "2 000", "40.0", "1.803E+03", "1e+05")
    assert whole_numbers("f", values).tolist() == [7, 1803, 2000, 40, 1803, 100000]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("1.000", "ambiguous"),
        ("40,000", "ambiguous"),
        ("1.23E+08", "ambiguous"),
        ("2.5", "not a whole number"),
        ("-1", "not a whole number"),
        ("", "fill it in"),
    ],
)
def test_doubtful_whole_numbers_are_refused(value, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        whole_numbers("f", column(value))


def test_written_text_cannot_run_as_a_formula(tmp_path):
    write_table(tmp_path / "t.tsv", ["a", "b", "c", "d"], [["=1+1", "-3", 1 / 3, math.nan]])
    assert (tmp_path / "t.tsv").read_text() == "a\tb\tc\td\n'=1+1\t-3\t0.3333333333\tNA\n"


def test_written_text_is_guarded_in_the_file_and_comes_back_as_it_was(tmp_path):
    names, path = ["=1+1", "+SUM", "'=quoted", "'plain", "-1"], tmp_path / "table.tsv"
    write_table(path, ("sample", "count"), [(name, 1) for name in names])
    assert path.read_text().split()[2::2] == ["'=1+1", "'+SUM", "''=quoted", "'plain", "-1"]
    assert read_table(path, WANTED)["sample"].tolist() == read_written(path)["sample"].tolist() == names


def test_a_written_name_is_never_a_comment(tmp_path):
    write_table(tmp_path / "table.tsv", ("sample", "count"), [("# 1", 1), (" b", 2)])
    assert read_written(tmp_path / "table.tsv")["sample"].to_dict() == {2: "# 1", 3: " b"}
    with pytest.raises(InputError, match="lacks 'depth'"):
        read_written(tmp_path / "table.tsv", ["depth"])

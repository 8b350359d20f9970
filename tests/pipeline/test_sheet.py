import pytest

from clonesmith.cli.sheet_columns import sheet_columns
from clonesmith.pipeline.origins import in_own_words
from clonesmith.pipeline.sheet import error_grid, read_sheet

HEADER = "id,design,bam,reference"


@pytest.fixture
def read(tmp_path):
    def read(text, workflow="simulate"):
        (tmp_path / "sheet.csv").write_bytes(text.encode())
        return read_sheet(tmp_path / "sheet.csv", sheet_columns(workflow))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER},seed\n007,d.yaml,my donor.bam,r.fa,3\n",
        "\ufeffTumours;;;;\r\n\r\nID;Design;BAM;Reference;Seed\r\n;;;;\r\n007; d.yaml;my donor.bam ;r.fa;3\r\n",
        'id\tdesign\tbam\treference\tseed\tvcf\n"007"\td.yaml\t"my donor.bam"\tr.fa\t3\t\n',
    ],
)
def test_a_sheet_as_people_save_it(read, text):
    sheet = read(text)
    (row,) = sheet.rows
    assert (sheet.faults, row.faults, row.id, row.options) == ([], [], "007", [("--seed", "3")])
    assert row.files == [("--design", "d.yaml"), ("--bam", "my donor.bam"), ("--reference", "r.fa")]


@pytest.mark.parametrize(
    "name", ["../x", "/x", "a/b", "a\\b", ".", "..", ".hidden", "x" * 201, "Pipeline_Info", ""]
)
def test_an_id_cannot_leave_its_folder(read, name):
    sheet = read(f"{HEADER}\n{name},d,b,r\n")
    assert sheet.rows[0].faults[0].startswith("id ")
    assert name not in sheet.outputs


def test_every_fault_of_a_row_is_found(read):
    (row,) = read(f"{HEADER},seed,depth_fraction,format\na,,b,r,one,0,cram\n").rows
    assert sorted(fault.split()[0] for fault in row.faults) == ["depth_fraction", "design", "format", "seed"]
    assert any("--workflow simulate-whole" in fault for fault in row.faults)


def test_a_misspelt_column_is_a_fault_and_a_foreign_one_is_not(read):
    sheet = read(f"{HEADER},regons,notes\na,d,b,r,x.bed,mine\n")
    assert "rename it, to regions" in sheet.faults[0]
    assert sheet.ignored == ["notes"]


def test_lists_and_switches(read):
    (row,) = read("id,variants,vaf,top_up\na,x.vcf;y.vcf,1%; 0.05,Yes\n", "spike").rows
    assert row.files == [("--variants", "x.vcf"), ("--variants", "y.vcf")]
    assert row.options == [("--vaf", "1%"), ("--vaf", "0.05"), ("--top-up", None)]


def test_the_default_error_grid_is_the_paper_s(read):
    (row,) = read("id,input\na,cn.txt\n", "scramble").rows
    names = {dict(cell.options)["--output"] for cell in error_grid(row)}
    grid = {f"out/{mode}-{share}.txt" for mode in ("gain", "loss", "mix") for share in (10, 20, 30, 40, 50)}
    assert names == {"out/ploidy.txt", *grid}


def test_messages_name_the_user_s_files_once():
    origins = {"in1/a.vcf": "/x/reference.fa/a.vcf", "reference.fa": "/y/in1/a.vcf.fa"}
    message = in_own_words("in1/a.vcf does not match reference.fa", origins)
    assert message == "/x/reference.fa/a.vcf does not match /y/in1/a.vcf.fa"

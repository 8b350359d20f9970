<tool id="clonesmith_tmb_reproduce" name="Recheck the TMB paper" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>from its public data</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
mkdir data &&
#for $file in $data
    ## Galaxy may drop .gz from a name when it decompresses an upload.
    ln -s '$file' $named('data', $file, '' if str($file.element_identifier).endswith('.tsv') else '.gz') &&
#end for
simulate_tmb.py reproduce --data data --seed $seed --output findings.tsv
    ]]></command>
    <inputs>
        <param argument="--data" type="data" format="@TABLE@,maf" multiple="true" label="The nine public files" help="Under the names listed below."/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <expand macro="table" name="findings" file="findings.tsv" label="The TMB paper's claims, recomputed"/>
    </outputs>
    <tests>
        <test expect_failure="true" expect_exit_code="1">
            <param name="data" value="outcomes.tsv" ftype="tabular"/>
            <assert_stderr>
                <has_text text="data lacks tcga_mutation_counts.tsv"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
Recomputes the claims of the paper that the TMB model follows, and lists each beside the figure obtained.

**Example.** Upload these files, and choose them all. The page ``docs/tmb-paper.md`` of clonesmith says where each is
published, and which claims hold.

- ``tcga_mutation_counts.tsv``, ``rizvi2015.tsv``
- ``tcga_luad.maf.gz``, ``tcga_lusc.maf.gz``, ``tcga_prad.maf.gz``
- ``coding_exons.grch37.bed.gz``, ``tso500.hg19.bed.gz``
- ``foundationone_genes.hg19.bed.gz``, ``msk_impact468_genes.hg19.bed.gz``
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

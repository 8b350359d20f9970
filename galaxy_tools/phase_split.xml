<tool id="clonesmith_phase_split" name="Split reads by haplotype" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>into a BAM for each chromosome copy</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_BAM@
@LINK_GERMLINE@
@LINK_REFERENCE@
phase_split.py --bam donor.bam $linked('--vcf', $germline)
@REFERENCE@
#if $sex
    --sex $sex
#end if
$option('--sample', $sample) --seed $seed --outdir out @THREADS@ &&
mv out/unplaced.bam '$unplaced'
    ]]></command>
    <inputs>
        <expand macro="bam"/>
        <expand macro="germline"/>
        <expand macro="reference"/>
        <expand macro="vcf_sample"/>
        <expand macro="sex"/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <collection name="haplotypes" type="list" label="Reads by haplotype (${on_string})">
            <discover_datasets pattern="(?P&lt;designation&gt;.+\.hap[12])\.bam$" directory="out" format="bam"/>
        </collection>
        <data name="unplaced" format="bam" label="Unmapped pairs (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <expand macro="test_donor"/>
            <output_collection name="haplotypes" type="list" count="6">
                <expand macro="has_reads" name="chr1.hap2" least="30000" most="80000"/>
            </output_collection>
            <assert_stdout>
                <has_text text="conflicts: 0."/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
Sorts a sample's reads by chromosome and by the parent that they came from. A fragment that covers a phased
heterozygous variant goes where that evidence points, and the rest go by a coin. Mates and duplicates stay together,
and no read is changed.

**Example.** The synthetic donor gives a collection of six BAMs, from ``chr1.hap1`` to ``chrX.hap2``. Haplotype 1
holds the first allele of each phased genotype. Run *Allocate reads* over that collection to deal each to clones.

You do not need this step to simulate a tumour.
    ]]></help>
    <expand macro="citations"/>
</tool>

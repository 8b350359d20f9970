<tool id="clonesmith_phase" name="Phase variants" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>by reads, parents and population</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#for $number, $reads in enumerate($bam, 1)
    $link_reads('reads%d.bam' % $number, $reads)
#end for
@LINK_GERMLINE@
@LINK_REFERENCE@
$link('family.ped', $ped)
$link('population.vcf', $population_phase)
phase_variants.py
#for $number, $reads in enumerate($bam, 1)
    --bam reads${number}.bam
#end for
$linked('--vcf', $germline)
@REFERENCE@
$linked('--ped', 'family.ped')
$linked('--population-phase', 'population.vcf')
$option('--sample', $sample) $rephase $collapse --seed $seed --output phased.vcf @THREADS@ &&
mv phased.vcf '$phased'
    ]]></command>
    <inputs>
        <param argument="--bam" type="data" format="bam" multiple="true" label="Reads" help="The donor's, of any kind: paired-end, mate-pair or long. Add the parents' if you have them."/>
        <expand macro="germline" help="If left empty, they are called from the reads."/>
        <expand macro="reference"/>
        <param argument="--ped" type="data" format="tabular,txt" optional="true" label="Pedigree (PED)" help="Names the donor's parents, whose genotypes are in the VCF."/>
        <param argument="--population-phase" type="data" format="@VCF@" optional="true" label="Population phasing" help="The same variants, phased by Beagle or the like."/>
        <expand macro="vcf_sample"/>
        <param argument="--rephase" type="boolean" truevalue="--rephase" falsevalue="" label="Ignore any phasing that the VCF has"/>
        <param argument="--collapse" type="boolean" truevalue="--collapse" falsevalue="" label="Write one phase set for each chromosome" help="Sets that no evidence joins are then joined at random."/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <data name="phased" format="vcf" label="Phased variants (${on_string})"/>
        <expand macro="table" name="sets" file="phased.sets.tsv" label="Phase sets after each stage (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="bam" value="donor.bam" ftype="bam"/>
            <expand macro="test_reference"/>
            <expand macro="has_match" name="phased" expression="\t(0\|1|1\|0):"/>
            <expand macro="has_match" name="sets" expression="reads\t\d+"/>
            <assert_command>
                <has_text text="reads1.bam.bai"/>
            </assert_command>
        </test>
    </tests>
    <help><![CDATA[
Finds which alleles lie together on each parent's chromosome. Variants that share a read are joined first; the
parents' genotypes and a population phasing, if you give them, then join those sets. Reads win any conflict.

**Example.** Give a donor's Illumina and long reads, and an unphased VCF. The table shows how many phase sets are
left after each stage, and their N50.

*Simulate a tumour* phases by the reads on its own. Run this first when you have more evidence than those reads.
    ]]></help>
    <expand macro="citations"/>
</tool>

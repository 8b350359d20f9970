<tool id="clonesmith_allocate_reads" name="Allocate reads" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>to shares, or to the clones of a design</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_BAM@
#if $among.kind == 'design'
    #set $vcf, $reference = $among.vcf, $among.reference
    @LINK_GERMLINE@
    @LINK_REFERENCE@
    $link('design.yaml', $among.design)
    $link('regions.bed', $among.regions)
#end if
allocate_reads.py --bam donor.bam
#if $among.kind == 'design'
    --design design.yaml $linked('--vcf', $germline) $linked('--regions', 'regions.bed')
    @REFERENCE@
    $option('--haplotype', $among.haplotype) $option('--sample', $among.sample)
#else
    #for $share in $among.shares
        $option('--share', '%s=%s' % ($share.name, round(float($share.percentage) / 100, 10)))
    #end for
#end if
$option('--seed', $seed) --outdir out @THREADS@ > /dev/null
    ]]></command>
    <inputs>
        <param argument="--bam" type="data" format="bam" label="Reads" help="One BAM, or the collection from 'Split reads by haplotype'."/>
        <conditional name="among">
            <param name="kind" type="select" label="Deal them to">
                <option value="shares">Shares that I name</option>
                <option value="design">The clones of a design</option>
            </param>
            <when value="shares">
                <repeat name="shares" title="Share" min="1" default="1" max="100">
                    <expand macro="required_text" name="name" label="Name"/>
                    <param name="percentage" type="float" value="50" min="0" max="100" label="Percentage of the fragments" help="Together at most 100. What is left over goes to no file."/>
                </repeat>
            </when>
            <when value="design">
                <param argument="--design" type="data" format="yaml,json" label="Tumour design"/>
                <param argument="--haplotype" type="integer" optional="true" min="1" max="2" label="Haplotype of all these reads (1 or 2)" help="For a BAM from 'Split reads by haplotype'. If left empty, the variants below decide, or a coin."/>
                <expand macro="germline" help="Phased. They need the reference genome too."/>
                <expand macro="optional_reference" help="Needed with germline variants."/>
                <expand macro="vcf_sample"/>
                <expand macro="regions"/>
            </when>
        </conditional>
        <param argument="--seed" type="integer" optional="true" min="0" max="2147483647" label="Random seed" help="If left empty, the design's own, or 1."/>
    </inputs>
    <outputs>
        <expand macro="bams" name="reads" label="Allocated reads (${on_string})"/>
        <expand macro="table" name="proportions" file="out/proportions.tsv" label="Each clone's share of the reads (${on_string})">
            <filter>among['kind'] == 'design'</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="bam" value="donor.bam" ftype="bam"/>
            <conditional name="among">
                <param name="kind" value="design"/>
                <param name="design" value="design.yaml" ftype="yaml"/>
                <param name="haplotype" value="2"/>
            </conditional>
            <output_collection name="reads" type="list" count="3"/>
            <!-- The trunk's own cells are 80% less the subclone's 30%. -->
            <expand macro="has_match" name="proportions" expression="\t2\ttrunk\t0\.5\t1\t"/>
        </test>
    </tests>
    <help><![CDATA[
Deals a BAM's fragments into several BAMs, unchanged, with no fragment in two of them. They are dealt in windows of
1,000, so each share has an even depth along the genome.

**Example.** Shares *a* of 30% and *b* of 20% turn a 60x BAM into one of 18x and one of 12x. With a design, each clone
gets the reads of its own cells, allowing for its copy number, and *normal* gets those of the normal cells.

You do not need this step to simulate a tumour.
    ]]></help>
    <expand macro="citations"/>
</tool>

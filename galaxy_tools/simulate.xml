<tool id="clonesmith_simulate" name="Simulate a tumour" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>as reads, from a normal sample and a design</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" launcher="simulate_tumour.py"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_DESIGN@
@LINK_BAM@
@LINK_GERMLINE@
@LINK_REFERENCE@
$link('prepared.zip', $advanced.donor)
## Both the reads and the reference are always given, so the paths inside a prepared donor are never followed.
simulate_tumour.py --bam donor.bam
@REFERENCE@
#if $advanced.donor
    --donor prepared.zip
#else
    $linked('--vcf', $germline) $option('--sample', $advanced.sample)
#end if
@DESIGN@
--outdir out @THREADS@ &&
@PACK_TRUTH@ &&
@UNZIP_STRUCTURAL@
    ]]></command>
    <inputs>
        <expand macro="design"/>
        <expand macro="bam"/>
        <expand macro="germline"/>
        <expand macro="reference"/>
        <expand macro="regions"/>
        <expand macro="depth_fraction"/>
        <expand macro="design_seed"/>
        <expand macro="mutagenesis"/>
        <section name="advanced" title="Advanced">
            <param argument="--donor" type="data" format="zip" optional="true" label="Prepared donor" help="From 'Prepare a donor', for the same reads and reference. It takes the place of the germline variants."/>
            <expand macro="vcf_sample"/>
        </section>
    </inputs>
    <outputs>
        <expand macro="bams" name="reads" label="Simulated reads (${on_string})"/>
        <expand macro="truth_outputs" of="reads from ${on_string}"/>
        <expand macro="genome_outputs" of="reads from ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="8">
            <param name="design" value="design.yaml" ftype="yaml"/>
            <expand macro="test_donor"/>
            <output_collection name="reads" type="list" count="1">
                <expand macro="has_reads" name="tumour" least="50000" most="150000"/>
            </output_collection>
            <output name="somatic" ftype="vcf">
                <assert_contents>
                    <has_text text="CLONE=sub" n="20"/>
                </assert_contents>
            </output>
            <expand macro="has_text" name="copy_number" text="chr1&#9;1&#9;2000&#9;trunk&#9;2&#9;1"/>
        </test>
    </tests>
    <help><![CDATA[
Turns the reads of a normal sample into those of a tumour and its matched normal, and writes down everything that it
did. Depth, allele balance and allele fractions all follow from the design's clones, and no read is used twice.

**Example.** Run *Make a synthetic donor* and *Design a tumour*, and then this form as it stands. *Simulated reads*
is a collection with a BAM for the *tumour* and one for the *normal*.

- To see the tumour, give the reads and the *Truth* to *Verify a tumour*.
- To test a variant caller, run it on the BAMs, and give its VCF and the *Truth* to *Score variant calls*.

If the donor is too shallow for the design, the error names the event at fault and the depth that the donor allows. If
it names a chromosome that the donor lacks, run *Design a tumour* again with *Fit to the donor's regions*.
    ]]></help>
    <expand macro="citations"/>
</tool>

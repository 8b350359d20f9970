<tool id="clonesmith_simulate" name="Simulate a tumour" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>as reads, from a normal sample and a design</description>
    <macros>
        <import>reads_macros.xml</import>
    </macros>
    <expand macro="requirements_with_aligners"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_DESIGN@
@LINK_DONOR@
simulate_tumour.py
@DESIGN@
@DONOR_AND_READS@
--outdir out @THREADS@ &&
@NAME_MATES@ &&
@PACK_TRUTH@ &&
@UNZIP_STRUCTURAL@
    ]]></command>
    <inputs>
        <expand macro="design"/>
        <expand macro="bam"/>
        <expand macro="germline"/>
        <expand macro="reference"/>
        <expand macro="regions"/>
        <expand macro="read_format"/>
        <expand macro="depth_fraction"/>
        <expand macro="design_seed"/>
        <expand macro="mutagenesis"/>
        <expand macro="advanced"/>
    </inputs>
    <outputs>
        <expand macro="reads_outputs" of="${on_string}"/>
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
        <test expect_num_outputs="9">
            <param name="design" value="design.yaml" ftype="yaml"/>
            <param name="bam" value="donor.bam" ftype="bam"/>
            <expand macro="test_reference"/>
            <param name="read_format" value="fastq"/>
            <section name="advanced">
                <param name="top_up" value="true"/>
                <conditional name="realign">
                    <param name="aligner" value="bwa_cached"/>
                    <param name="index" value="synthetic"/>
                </conditional>
            </section>
            <output_collection name="pairs" type="list:paired" count="1">
                <element name="tumour.rg1">
                    <element name="reverse" ftype="fastqsanger.gz" decompress="true">
                        <assert_contents>
                            <!-- 30x of 12,000 bases is 1,200 pairs of 150, of four lines each. -->
                            <has_n_lines n="4800" delta="600"/>
                        </assert_contents>
                    </element>
                </element>
            </output_collection>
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

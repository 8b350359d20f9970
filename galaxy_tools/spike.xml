<tool id="clonesmith_spike" name="Spike in variants" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>from a list, each at its own allele fraction</description>
    <macros>
        <import>spike_macros.xml</import>
    </macros>
    <expand macro="requirements_with_aligners"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@SPIKE_INPUTS@
spike.py
@SPIKE@
#if str($percentage)
    --vaf ${round(float($percentage) / 100, 10)}
#end if
--outdir out @THREADS@ &&
@NAME_MATES@ &&
@PACK_TRUTH@ &&
@UNZIP_STRUCTURAL@
    ]]></command>
    <expand macro="typed_variants"/>
    <inputs>
        <expand macro="variants">
            <param name="percentage" type="float" value="10" min="0.0001" max="100" label="Allele fraction (% of the reads)"/>
        </expand>
        <param name="percentage" argument="--vaf" type="float" optional="true" min="0.0001" max="100" label="One allele fraction for all (%)" help="If left empty, each variant has its own."/>
        <expand macro="spike_depths"/>
        <expand macro="read_format"/>
        <expand macro="seed"/>
        <expand macro="advanced"/>
    </inputs>
    <outputs>
        <expand macro="reads_outputs" of="spiked into ${on_string}"/>
        <data name="truth" format="tar" label="Truth, for the scoring tools (spiked into ${on_string})"/>
        <data name="somatic" format="vcf" label="True small variants (spiked into ${on_string})"/>
        <data name="structural" format="vcf" label="True structural variants (spiked into ${on_string})"/>
        <expand macro="table" name="events" file="out/truth/events.tsv" label="What became of each variant (spiked into ${on_string})"/>
        <data name="design" format="yaml" from_work_dir="out/design.yaml" label="Tumour design (spiked into ${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <conditional name="listed">
                <param name="kind" value="form"/>
                <repeat name="rows">
                    <param name="position" value="chr1:1,000"/>
                    <param name="ref" value="C"/>
                    <param name="alt" value="CGG"/>
                    <param name="percentage" value="25"/>
                </repeat>
            </conditional>
            <param name="bam" value="donor.bam" ftype="bam"/>
            <expand macro="test_reference"/>
            <param name="read_format" value="cram"/>
            <section name="advanced">
                <conditional name="realign">
                    <param name="aligner" value="bwa"/>
                </conditional>
            </section>
            <output_collection name="reads" type="list" count="1">
                <element name="tumour" ftype="cram">
                    <assert_contents>
                        <has_size min="50000"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="has_match" name="somatic" expression="chr1\t1000\t\S+\tC\tCGG\t.*:0\.25:\d\d,[1-9]"/>
        </test>
    </tests>
    <help><![CDATA[
Puts the variants that you list into the reads of a normal sample, as BAMSurgeon does: SNVs, indels and structural
variants. The number of reads that show each one varies by chance around its allele fraction, as in a real sample.

**Example.** Upload a table such as this one, for a donor aligned to GRCh38:

======  =========  ===  ===  ====
contig  position   ref  alt  vaf
======  =========  ===  ===  ====
chr7    140753336  A    T    0.05
chr12   25245350   C    T    0.2
======  =========  ===  ===  ====

Run your variant caller on the *Simulated reads*, and give its VCF and the *Truth* to *Score variant calls*.
*What became of each variant* tells you of any that no read covers.
    ]]></help>
    <expand macro="citations"/>
</tool>

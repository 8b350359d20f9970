<tool id="clonesmith_make_donor" name="Make a synthetic donor" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>to begin with no data of your own</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_REFERENCE@
$link('variants.vcf', $advanced.vcf)
$link('regions.bed', $advanced.regions)
make_donor.py --outdir out
@REFERENCE@
#if $reference.source == 'none'
    --genome-size $reference.genome_size
#end if
--depth $depth --sex $sex --seed $seed
--read-length $advanced.read_length --insert-size $advanced.insert_size --duplicates $advanced.duplicates
$linked('--vcf', 'variants.vcf')
$linked('--regions', 'regions.bed')
$advanced.haplotypes
> /dev/null &&
#if $reference.source == 'none'
    mv out/ref.fa '$fasta' &&
#end if
mv out/donor.bam '$reads' &&
gzip -dc out/germline.vcf.gz > '$germline'
    ]]></command>
    <inputs>
        <conditional name="reference">
            <param name="source" type="select" label="Genome to sequence">
                <option value="none">A random genome, with chr1, chr2 and chrX</option>
                <option value="history">A FASTA from the history</option>
                <option value="cached">A genome built into this server</option>
            </param>
            <when value="none">
                <param argument="--genome-size" type="integer" value="1000000" min="10000" max="1000000000" label="Size of the genome (bases)" help="A million bases take a few seconds."/>
            </when>
            <expand macro="reference_whens"/>
        </conditional>
        <param argument="--depth" type="float" value="120" min="0.1" max="100000" label="Depth" help="The tumour and its normal are both cut from these reads, so ask for about twice the tumour's depth."/>
        <param argument="--sex" type="select" label="Sex">
            <option value="female">Female</option>
            <option value="male">Male</option>
        </param>
        <expand macro="seed"/>
        <section name="advanced" title="Advanced">
            <param argument="--regions" type="data" format="bed" optional="true" label="Sequence only these regions" help="Give them with a real genome, or all of it is sequenced."/>
            <param argument="--vcf" type="data" format="@VCF@" optional="true" label="The donor's phased variants" help="If left empty, random ones."/>
            <param argument="--read-length" type="integer" value="150" min="36" max="600" label="Read length"/>
            <param argument="--insert-size" type="integer" value="400" min="36" max="5000" label="Mean fragment length"/>
            <param argument="--duplicates" type="float" value="0.03" min="0" max="0.9" label="Share of duplicates (0 to 0.9)"/>
            <param argument="--haplotypes" type="boolean" truevalue="--haplotypes" falsevalue="" label="Also list the true haplotype of each read pair"/>
        </section>
    </inputs>
    <outputs>
        <data name="reads" format="bam" label="Synthetic donor: reads"/>
        <data name="germline" format="vcf" label="Synthetic donor: germline variants"/>
        <data name="fasta" format="fasta" label="Synthetic donor: reference genome">
            <filter>reference['source'] == 'none'</filter>
        </data>
        <data name="covered" format="bed" from_work_dir="out/region.bed" label="Synthetic donor: regions"/>
        <expand macro="table" name="true_haplotypes" file="out/haplotypes.tsv" label="Synthetic donor: haplotypes">
            <filter>advanced['haplotypes']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <conditional name="reference">
                <param name="source" value="none"/>
                <param name="genome_size" value="20000"/>
            </conditional>
            <param name="depth" value="10"/>
            <param name="sex" value="male"/>
            <section name="advanced">
                <param name="haplotypes" value="true"/>
            </section>
            <expand macro="has_text" name="fasta" text="&gt;chrY"/>
            <expand macro="has_match" name="germline" expression="\t0\|1"/>
            <expand macro="has_match" name="covered" expression="chr2\t\d+\t\d+"/>
            <expand macro="has_match" name="true_haplotypes" expression="\t2\tsyn"/>
        </test>
    </tests>
    <help><![CDATA[
Makes a normal sample from nothing: aligned paired reads, their reference genome, phased germline variants, and the
regions that the reads cover. A *donor* is the normal sample that clonesmith turns into a tumour.

**Example.** Run this form as it stands. Then run *Design a tumour*, and give the design and these datasets to
*Simulate a tumour*.

Synthetic reads are for teaching and for trying things out. To benchmark a variant caller, use a real normal sample:
its errors and biases are what make calling hard.
    ]]></help>
    <expand macro="citations"/>
</tool>

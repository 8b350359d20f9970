<tool id="clonesmith_simulate_counts" name="Simulate read counts" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of a tumour, with no donor and no reads</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_DESIGN@
@LINK_REFERENCE@
simulate_tumour.py --counts-only
@REFERENCE@
#if $reference.source == 'none'
    --genome $reference.build
#end if
@DESIGN@
--outdir out &&
gzip -dc out/snps.tsv.gz > '$snps' &&
@PACK_TRUTH@ &&
@UNZIP_STRUCTURAL@
    ]]></command>
    <inputs>
        <expand macro="design"/>
        <conditional name="reference">
            <param name="source" type="select" label="Genome">
                <option value="none">The human chromosomes (needs no file)</option>
                <option value="history">A FASTA from the history</option>
                <option value="cached">A FASTA built into this server</option>
            </param>
            <when value="none">
                <param name="build" argument="--genome" type="select" label="Build">
                    <option value="GRCh38">GRCh38</option>
                    <option value="GRCh37">GRCh37</option>
                </param>
            </when>
            <expand macro="reference_whens"/>
        </conditional>
        <expand macro="regions" help="Where random events fall. If left empty, the whole genome."/>
        <expand macro="depth_fraction"/>
        <expand macro="design_seed"/>
        <expand macro="mutagenesis"/>
    </inputs>
    <outputs>
        <data name="snps" format="tabular" label="logR and BAF (${on_string})"/>
        <expand macro="truth_outputs" of="counts from ${on_string}"/>
        <expand macro="genome_outputs" of="counts from ${on_string}"/>
        <!-- Last, since the next form offers the newest table first. -->
        <expand macro="table" name="counts" file="out/counts.tsv" label="Read counts (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="9">
            <param name="design" value="design.yaml" ftype="yaml"/>
            <expand macro="has_match" name="counts" expression="\ttumour\t\d+\t\d+\t1\t1\t2\t0\.8"/>
            <expand macro="has_text" name="snps" text="logR"/>
            <output_collection name="battenberg" type="list" count="1"/>
        </test>
    </tests>
    <help><![CDATA[
Most methods of subclonal reconstruction read only counts. This draws them straight from a design's clones, for a whole
human genome in seconds: the reference and variant reads of each SNV, and logR and BAF at germline sites.

**Example.** Run *Design a tumour* with the *Lung* preset, and this form as it stands. Give the *Read counts* to
*Reconstruct subclones* or PyClone-VI, and the result and the *Truth* to *Score a reconstruction*.

The depth is the design's, or else 60x.
    ]]></help>
    <expand macro="citations"/>
</tool>

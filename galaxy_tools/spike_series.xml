<tool id="clonesmith_spike_series" name="Spike a dilution series" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the same variants at several allele fractions</description>
    <macros>
        <import>spike_macros.xml</import>
        <xml name="of_each_run" tokens="name,file,format,label">
            <collection name="@NAME@" type="list" label="@LABEL@ (series from ${on_string})">
                <discover_datasets pattern="(?P&lt;designation&gt;[^/]+)/@FILE@$" directory="out" recurse="true" match_relative_path="true" format="@FORMAT@"/>
                <yield/>
            </collection>
        </xml>
    </macros>
    <expand macro="requirements_with_aligners"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#set $read_format = 'bam'
@SPIKE_INPUTS@
spike.py
@SPIKE@
#for $percentage in str($percentages).split(',')
    --vaf ${round(float($percentage) / 100, 10)}
#end for
--replicates $replicates --outdir out @THREADS@ &&
for run in out/vaf-*/; do tar -cf "\$run/truth.tar" -C "\$run" truth || exit 1; done
    ]]></command>
    <expand macro="typed_variants"/>
    <inputs>
        <expand macro="variants"/>
        <param name="percentages" argument="--vaf" type="text" value="1, 2, 5, 10" optional="false" label="Allele fractions (% of the reads)" help="Two to twelve, with commas between. They take the place of any in the list of variants.">
            <validator type="regex" message="Give at least two percentages, such as 0.5, 1, 2">^ *\d{1,3}(\.\d{1,4})? *(, *\d{1,3}(\.\d{1,4})? *){1,11}$</validator>
            <validator type="expression" message="Give at least two different percentages">len(set(map(float, value.split(',')))) > 1</validator>
        </param>
        <param argument="--replicates" type="integer" value="3" min="1" max="100" label="Replicates of each" help="Every replicate is a whole BAM, so mind your storage."/>
        <expand macro="spike_depths"/>
        <expand macro="seed"/>
        <expand macro="advanced"/>
    </inputs>
    <outputs>
        <expand macro="of_each_run" name="tumours" file="tumour\.bam" format="bam" label="Spiked reads"/>
        <expand macro="of_each_run" name="normals" file="normal\.bam" format="bam" label="Matched normals">
            <filter>normal_depth > 0</filter>
        </expand>
        <expand macro="of_each_run" name="truths" file="truth\.tar" format="tar" label="Truths, for 'Find the limit of detection'"/>
        <expand macro="of_each_run" name="somatic" file="truth/somatic\.vcf\.gz" format="vcf_bgzip" label="True small variants"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <conditional name="listed">
                <param name="kind" value="files"/>
                <param name="variants" value="calls.vcf" ftype="vcf"/>
            </conditional>
            <param name="bam" value="donor.bam" ftype="bam"/>
            <expand macro="test_reference"/>
            <param name="percentages" value="2.5, 20"/>
            <param name="replicates" value="1"/>
            <output_collection name="tumours" type="list" count="2">
                <expand macro="has_reads" name="vaf-0.2_rep-1" least="150000" most="300000"/>
            </output_collection>
            <output_collection name="somatic" type="list" count="2">
                <element name="vaf-0.025_rep-1" decompress="true">
                    <assert_contents>
                        <has_text text=":0.025:" n="10"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="truths" type="list" count="2"/>
        </test>
    </tests>
    <help><![CDATA[
Spikes the same variants into a normal sample many times over, at each of several allele fractions. It is the first
step in finding how rare a variant your caller can still detect.

**Example.** Give a panel's BAM and a list of 50 hotspots, and ask for 0.5, 1, 2 and 5% with three replicates. You get
a collection of 12 BAMs, named from ``vaf-0.005_rep-1`` on. Run your caller over that collection, and give its VCFs and
the *Truths* to *Find the limit of detection*.
    ]]></help>
    <expand macro="citations"/>
</tool>

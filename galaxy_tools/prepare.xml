<tool id="clonesmith_prepare" name="Prepare a donor" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>once, to simulate many tumours from it</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_BAM@
@LINK_GERMLINE@
@LINK_REFERENCE@
prepare_donor.py --bam donor.bam $linked('--vcf', $germline)
@REFERENCE@
$option('--sample', $sample) --output donor.zip @THREADS@ &&
mv donor.zip '$prepared'
    ]]></command>
    <inputs>
        <expand macro="bam" formats="bam"/>
        <expand macro="germline"/>
        <expand macro="reference"/>
        <expand macro="vcf_sample"/>
    </inputs>
    <outputs>
        <data name="prepared" format="zip" label="Prepared donor (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <expand macro="test_donor"/>
            <output name="prepared" ftype="zip">
                <assert_contents>
                    <has_archive_member path="donor.json">
                        <has_text text="&quot;sex&quot;: &quot;female&quot;"/>
                    </has_archive_member>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Works out which parent's chromosome each read came from, and stores that. *Simulate a tumour* does this by itself
on every run, so this step only saves time. The tumours are the same either way.

**Example.** Prepare a whole genome once. Then run *Simulate a tumour* over a collection of 50 designs, with the same
reads and reference, and this dataset as *Prepared donor* under *Advanced*.
    ]]></help>
    <expand macro="citations"/>
</tool>

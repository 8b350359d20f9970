<tool id="clonesmith_demo" name="Demo tumour" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>simulated and checked in one step</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
demo.py --outdir out @THREADS@ $option('--seed', $seed) > '$checks' &&
@PACK_TRUTH@ &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <expand macro="design_seed"/>
    </inputs>
    <outputs>
        <data name="design" format="yaml" from_work_dir="out/design.yaml" label="Demo: tumour design"/>
        <expand macro="bams" name="reads" label="Demo: simulated reads"/>
        <expand macro="truth_outputs" of="demo"/>
        <data name="checks" format="txt" label="Demo: checks"/>
        <expand macro="report" label="Demo"/>
    </outputs>
    <tests>
        <test expect_num_outputs="9">
            <expand macro="has_text" name="checks" text="The reads agree with the truth"/>
            <expand macro="has_match" name="clones" expression="left\ttrunk\ttumour\t0\.4"/>
            <output_collection name="reads" type="list" count="2"/>
        </test>
    </tests>
    <help><![CDATA[
Makes a small synthetic donor, turns it into a tumour of three clones with a matched normal, and checks the reads
against the truth. It needs no data.

**Example.** Press *Run Tool*, and open *Demo: figures* to see the tree, the allele fractions and the copy number.
Then change the tumour: the workflow *Teaching tumour* takes the same steps one at a time.
    ]]></help>
    <expand macro="citations"/>
</tool>

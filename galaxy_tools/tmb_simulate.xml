<tool id="clonesmith_tmb_simulate" name="Simulate TMB readings" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of a panel, patient by patient</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COUNTS@
simulate_tmb.py simulate
@COHORTS_AND_MODEL@
--panel-mb '$panel_mb' --threshold '$threshold' $option('--against', $against)
@RESPONSE@
--replicates $replicates $option('--patients', $patients) --seed $seed
--readings readings.tsv --output summary.tsv &&
mv readings.tsv '$readings'
    ]]></command>
    <inputs>
        <expand macro="cohorts"/>
        <expand macro="panels" value="1"/>
        <expand macro="threshold"/>
        <expand macro="response"/>
        <param argument="--against" type="float" optional="true" min="0.001" max="4000" label="Panel to compare with (Mb)" help="If left empty, the exome."/>
        <param argument="--replicates" type="integer" value="100" min="1" max="10000" label="Readings of each patient"/>
        <param argument="--patients" type="integer" optional="true" min="1" max="1000000" label="Patients in each replicate" help="If left empty, as many as the cohort has."/>
        <expand macro="seed"/>
        <expand macro="model"/>
    </inputs>
    <outputs>
        <expand macro="table" name="summary" file="summary.tsv" label="Panel against exome"/>
        <data name="readings" format="tabular" label="Simulated TMB readings"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="cohorts">
                <param name="source" value="tcga"/>
                <param name="cohort" value="LUAD,LUSC"/>
                <param name="joiner" value="true"/>
            </conditional>
            <param name="replicates" value="3"/>
            <param name="patients" value="20"/>
            <expand macro="has_text" name="summary" text="LUAD+LUSC"/>
            <output name="readings">
                <assert_contents>
                    <has_n_lines n="61"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Draws the TMB that a panel would report for each patient, many times over, and regresses it on the exome's.

**Example.** Choose lung adenocarcinoma and prostate, at 1 Mb. The true slope is 1 in both, yet it scatters far more in
prostate, whose burdens are low. A slope that differs between histologies need not mean that the panel does. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

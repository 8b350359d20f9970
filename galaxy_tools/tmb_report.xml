<tool id="clonesmith_tmb_report" name="Draw TMB figures" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>for the choice of panel and threshold</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_TRIAL@
$link('pairs.tsv', $pairs)
simulate_tmb.py report
@TRIAL@
$linked('--pairs', 'pairs.tsv') --output out/report.html &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <expand macro="trial"/>
        <param argument="--pairs" type="data" format="@TABLE@" optional="true" label="Paired panel and exome counts" help="From 'Count TMB', to check the model against them."/>
        <expand macro="seed"/>
        <expand macro="model"/>
    </inputs>
    <outputs>
        <expand macro="report" label="Panel TMB"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="panel_mb" value="1, WES"/>
            <param name="threshold" value="10, 15"/>
            <expand macro="has_text" name="report" text="LUAD"/>
            <expand macro="has_figure" name="Choice of panel and threshold"/>
        </test>
    </tests>
    <help><![CDATA[
Draws, for up to ten cohorts, the response rate over panels and thresholds, the panel's readings against the exome's,
their agreement, and the harmonised thresholds.

**Example.** Choose lung adenocarcinoma and breast, and compare how much each gains from a larger panel. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

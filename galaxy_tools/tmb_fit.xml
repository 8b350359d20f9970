<tool id="clonesmith_tmb_fit" name="Fit the TMB model" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>to your panel, or your treated patients</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if $fitted.kind == 'pairs'
    $link('pairs.tsv', $fitted.pairs)
#else
    $link('outcomes.tsv', $fitted.outcomes)
#end if
simulate_tmb.py fit
#if $fitted.kind == 'pairs'
    --pairs pairs.tsv $option('--panel-mb', $fitted.panel_mb)
#else
    @OUTCOMES@
#end if
$option('--count-column', $count_column) $option('--exome-mb', $exome_mb)
--seed $seed --report out/report.html --output fit.tsv &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <conditional name="fitted">
            <param name="kind" type="select" label="What to fit">
                <option value="pairs">A panel's noise, from tumours counted by panel and exome</option>
                <option value="outcomes">How response rises with TMB, from treated patients</option>
            </param>
            <when value="pairs">
                <param argument="--pairs" type="data" format="@TABLE@" label="Paired counts" help="Columns 'panel' and 'exome'; or from 'Count TMB', with the exome's count added."/>
                <param argument="--panel-mb" type="float" optional="true" min="0.001" max="4000" label="Size of the panel (Mb)" help="Needed if the table does not give it."/>
            </when>
            <when value="outcomes">
                <expand macro="outcomes"/>
            </when>
        </conditional>
        <expand macro="count_options"/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <expand macro="table" name="fit" file="fit.tsv" label="Fit of the TMB model (${on_string})"/>
        <expand macro="report" label="Fit of the TMB model"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <conditional name="fitted">
                <param name="kind" value="outcomes"/>
                <param name="outcomes" value="outcomes.tsv" ftype="tabular"/>
                <repeat name="labels">
                    <param name="outcome" value="it's $(gone)"/>
                    <param name="meaning" value="yes"/>
                </repeat>
            </conditional>
            <expand macro="has_text" name="fit" text="gamma_10_"/>
            <expand macro="has_figure" name="Fitted response"/>
        </test>
    </tests>
    <help><![CDATA[
Replaces the published constants with ones from your own data.

**Example.** Run *Count TMB* on exomes, with your panel's regions and the exome's count added, and fit the noise here.
Enter the table's ``lam`` and ``c0`` under *Advanced: the model* in the other TMB tools. A fitted response such as
``gamma_1_0.05`` has shape 1 and rate 0.05. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

<tool id="clonesmith_metrics" name="Compare scoring metrics" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>on 30 trees and their mistakes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('ranking.tsv', $ranking)
metrics.py --noise $noise --seed $seed $linked('--ranking', 'ranking.tsv') --outdir out > /dev/null &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <param argument="--ranking" type="data" format="@TABLE@" optional="true" label="Your ranking of the mistakes" help="The 'Ranking to fill in' from an earlier run, filled in."/>
        <param argument="--noise" type="float" value="0.1" min="0.001" max="0.49" label="Doubt in a soft answer" help="The mean, for each pair of SNVs."/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <expand macro="table" name="scores" file="out/scores.tsv" label="Metrics: score of each mistake"/>
        <expand macro="table" name="conditions" file="out/conditions.tsv" label="Metrics: conditions met"/>
        <expand macro="table" name="correlations" file="out/correlations.tsv" label="Metrics: correlations"/>
        <expand macro="table" name="template" file="out/ranking_template.tsv" label="Metrics: ranking to fill in"/>
        <expand macro="report" label="Metrics"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <expand macro="has_match" name="conditions" expression="2A\ttoo few lineages\tTrue"/>
            <expand macro="has_figure" name="What each mistake costs"/>
        </test>
    </tests>
    <help><![CDATA[
Shows why reconstructions are scored as they are. It makes typical mistakes on 30 trees, such as merging two clones or
giving one the wrong parent, and shows what each mistake costs under each candidate metric.

**Example.** Run this form as it stands. To see which metric agrees with your own judgement, rank the mistakes in
*Ranking to fill in*, upload it, and run again.
    ]]></help>
    <expand macro="citations"/>
</tool>

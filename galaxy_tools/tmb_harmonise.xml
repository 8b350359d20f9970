<tool id="clonesmith_tmb_harmonise" name="Harmonise TMB thresholds" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>between panels</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COUNTS@
simulate_tmb.py harmonise
@COHORTS_AND_MODEL@
--panel-mb '$panel_mb' --match $match
#if $goal.kind == 'panel'
    --from-panel-mb '${str($goal.from_panel_mb) or "WES"}' --threshold '$goal.threshold'
#else
    --target $goal.target
#end if
@RESPONSE@
--output thresholds.tsv
    ]]></command>
    <inputs>
        <expand macro="cohorts"/>
        <expand macro="panels" value="0.8" label="Panels that need a threshold (Mb of coding sequence)"/>
        <param argument="--match" type="select" label="What should match" help="No threshold matches both.">
            <option value="selected">The share of patients who are treated</option>
            <option value="orr">The response rate of those treated</option>
        </param>
        <conditional name="goal">
            <param name="kind" type="select" label="Match it to">
                <option value="panel">Another assay's</option>
                <option value="target">A value that I give</option>
            </param>
            <when value="panel">
                <param argument="--from-panel-mb" type="float" optional="true" min="0.001" max="4000" label="Size of that panel (Mb)" help="If left empty, the exome."/>
                <expand macro="threshold" label="Its threshold (mutations per Mb)"/>
            </when>
            <when value="target">
                <param argument="--target" type="float" value="0.2" min="0.0001" max="0.9999" label="Value (0 to 1)"/>
            </when>
        </conditional>
        <expand macro="response"/>
        <expand macro="model"/>
    </inputs>
    <outputs>
        <expand macro="table" name="thresholds" file="thresholds.tsv" label="Harmonised thresholds"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="panel_mb" value="1"/>
            <conditional name="goal">
                <param name="kind" value="panel"/>
                <param name="from_panel_mb" value="1"/>
            </conditional>
            <!-- A panel matches itself at its own threshold. -->
            <expand macro="has_match" name="thresholds" expression="LUAD\t1\t.*\b10\t.*0\.31"/>
        </test>
    </tests>
    <help><![CDATA[
The same threshold selects different patients on panels of different sizes. This finds the threshold at which one
panel behaves like another.

**Example.** A trial used 10 mutations per Mb on a 1.3 Mb panel, and yours covers 0.8 Mb. Enter those three figures to
get the threshold that treats the same share of patients. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

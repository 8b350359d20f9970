<tool id="clonesmith_tmb_predict" name="Predict a TMB panel" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>whom it selects, and how many respond</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COUNTS@
simulate_tmb.py predict
@COHORTS_AND_MODEL@
--panel-mb '$panel_mb' --threshold '$threshold'
@RESPONSE@
--output predicted.tsv
    ]]></command>
    <inputs>
        <expand macro="cohorts"/>
        <expand macro="panels"/>
        <expand macro="thresholds" value="10"/>
        <expand macro="response"/>
        <expand macro="model"/>
    </inputs>
    <outputs>
        <expand macro="table" name="predicted" file="predicted.tsv" label="Predicted selection and response"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="panel_mb" value="1, WES"/>
            <conditional name="response">
                <param name="kind" value="step"/>
            </conditional>
            <output name="predicted">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_text_matching expression="LUAD\t1\t10\tstep_80_20\t0\.31"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
A gene panel sees a small part of the exome, so its TMB is noisy. This predicts what that does to patient selection.

=========  ==========================================================
selected   Share of the patients whom the panel calls high
PPA, NPA   Share of the truly high, and truly low, that it gets right
PPV, NPV   Share of its high calls, and low calls, that are right
OPA        Share of all calls that are right
ORR        Response rate of the selected patients
=========  ==========================================================

**Example.** In lung adenocarcinoma, a 1 Mb panel at 10 mutations per Mb selects 31% of patients, and 80% of those are
truly high. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

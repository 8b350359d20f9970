<tool id="clonesmith_tmb_design" name="Plan a TMB trial" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>patients to screen and enrol, by panel and threshold</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_TRIAL@
simulate_tmb.py design
@TRIAL@
--output plans.tsv
    ]]></command>
    <inputs>
        <expand macro="trial"/>
        <expand macro="seed"/>
        <expand macro="model"/>
    </inputs>
    <outputs>
        <expand macro="table" name="plans" file="plans.tsv" label="TMB decision table"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="panel_mb" value="1, WES"/>
            <param name="threshold" value="10, 15, top20"/>
            <output name="plans">
                <assert_contents>
                    <has_n_lines n="7"/>
                    <has_text_matching expression="LUAD\t1\t10\t.*0\.31"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="screens the fewest"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
For each panel and threshold, gives the share of patients selected, their response rate, how many the trial must
``enrol``, and how many it must ``screen`` to find them. Both are NA where the selected patients do not beat the control.

**Example.** For lung adenocarcinoma and a rate to beat of 0.3, run panels 0.8, 1.3 and WES at thresholds 10 and 15. A
higher threshold needs fewer patients enrolled, but more are screened for each. @CAVEAT@
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

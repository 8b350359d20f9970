<tool id="clonesmith_scramble_cna" name="Scramble copy number" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>to see what its errors cost a method</description>
    <macros>
        <import>macros.xml</import>
        <xml name="of_segments" tokens="mode">
            <when value="@MODE@">
                <param name="percentage" type="float" value="10" min="0" max="100" label="Percentage of the segments"/>
            </when>
        </xml>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('segments.tsv', $segments)
scramble_cna.py --input segments.tsv --mode $errors.mode
#if $errors.mode != 'ploidy'
    --fraction ${round(float($errors.percentage) / 100, 10)}
#end if
--seed $seed --output scrambled.tsv --changes changes.tsv
    ]]></command>
    <inputs>
        <param name="segments" argument="--input" type="data" format="@TABLE@" label="Copy-number segments" help="From Battenberg, ASCAT, FACETS, TITAN, PURPLE, Sequenza or CNVkit, or a simulation's Battenberg table."/>
        <conditional name="errors">
            <param argument="--mode" type="select" label="Kind of error">
                <option value="mix">Gains and losses</option>
                <option value="gain">Gains</option>
                <option value="loss">Losses</option>
                <option value="ploidy">A wrong ploidy</option>
            </param>
            <expand macro="of_segments" mode="mix"/>
            <expand macro="of_segments" mode="gain"/>
            <expand macro="of_segments" mode="loss"/>
            <when value="ploidy"/>
        </conditional>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <data name="scrambled" format_source="segments" from_work_dir="scrambled.tsv" label="Scrambled copy number (${on_string})"/>
        <expand macro="table" name="changes" file="changes.tsv" label="Changes to the copy number (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="segments" value="battenberg.tsv" ftype="tabular"/>
            <conditional name="errors">
                <param name="mode" value="gain"/>
                <param name="percentage" value="50"/>
            </conditional>
            <expand macro="has_text" name="scrambled" text="nMaj1_A"/>
            <assert_stdout>
                <has_text text="Scrambled 2 of 4 segments"/>
            </assert_stdout>
        </test>
    </tests>
    <help><![CDATA[
Puts errors into copy-number calls, as the SMC-Het study did, and keeps the table's layout so that a reconstruction
method can read it.

**Example.** Scramble 20% of a simulation's segments. Reconstruct the tumour with the true table and with the
scrambled one, and compare the two scores.
    ]]></help>
    <expand macro="citations"/>
</tool>

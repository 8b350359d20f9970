<tool id="clonesmith_reconstruct" name="Reconstruct subclones" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>from read counts, with a baseline method</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('counts.tsv', $counts)
reconstruct.py --input counts.tsv --outdir out
    ]]></command>
    <inputs>
        <param name="counts" argument="--input" type="data" format="@TABLE@" label="Read counts" help="From 'Simulate read counts', or any table in PyClone-VI's layout."/>
    </inputs>
    <outputs>
        <collection name="answers" type="list" label="Reconstruction, for scoring (${on_string})">
            <discover_datasets pattern="(?P&lt;designation&gt;.+\.txt)$" directory="out" format="txt"/>
        </collection>
        <expand macro="table" name="mutations" file="out/mutations.tsv" label="Cluster of each mutation (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="counts" value="counts.tsv" ftype="tabular"/>
            <output_collection name="answers" type="list" count="6">
                <element name="1B.txt">
                    <assert_contents>
                        <has_line line="2"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="has_text" name="mutations" text="mutation_id"/>
        </test>
    </tests>
    <help><![CDATA[
Groups SNVs into clones by their allele fractions, allowing for purity and copy number, and arranges the clones in a
tree. It is a quick baseline to set other methods against.

**Example.** Give the *Read counts* from *Simulate read counts*. Then give the *Reconstruction* and that run's *Truth*
to *Score a reconstruction*.

The table has a row for each mutation and sample, with the columns ``mutation_id``, ``sample_id``, ``ref_counts``,
``alt_counts``, ``major_cn``, ``minor_cn``, ``normal_cn`` and ``tumour_content``.
    ]]></help>
    <expand macro="citations"/>
</tool>

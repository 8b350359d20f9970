<tool id="clonesmith_score_calls" name="Score variant calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>against a simulated tumour</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@UNPACK_TRUTH@
@LINK_REFERENCE@
$link('regions.bed', $regions)
#for $number, $calls in enumerate($vcf, 1)
    mkdir calls$number && ln -s '$calls' $named('calls%d' % $number, $calls, '.vcf') &&
#end for
score_calls.py --truth simulated
#for $number, $calls in enumerate($vcf, 1)
    --vcf $named('calls%d' % $number, $calls, '.vcf')
#end for
@MATCHING@
--outdir out &&
(cd out && tar -cf '$calls_truth' truth.*) &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <expand macro="truth"/>
        <param argument="--vcf" type="data" format="@VCF@" multiple="true" label="Somatic calls" help="From one caller or several. Several are scored each on its own, and together."/>
        <expand macro="matching"/>
    </inputs>
    <outputs>
        <expand macro="table" name="accuracy" file="out/accuracy.tsv" label="Recall and precision (${on_string})"/>
        <expand macro="table" name="variants" file="out/variants.tsv" label="Found, missed and false variants (${on_string})"/>
        <expand macro="table" name="junctions" file="out/junctions.tsv" label="Found, missed and false junctions (${on_string})"/>
        <data name="calls_truth" format="tar" label="Truth for these calls, for 'Score a reconstruction' (${on_string})"/>
        <expand macro="report" label="Call accuracy"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="truth" value="truth.tar" ftype="tar"/>
            <param name="vcf" value="calls.vcf" ftype="vcf"/>
            <expand macro="has_match" name="accuracy" expression="calls\tSNV\tall\tall\t\d+\t10\t"/>
            <output name="calls_truth" ftype="tar">
                <assert_contents>
                    <has_archive_member path="truth.2A.txt">
                        <has_n_lines n="10"/>
                    </has_archive_member>
                </assert_contents>
            </output>
            <expand macro="has_figure" name="By allele fraction"/>
        </test>
    </tests>
    <help><![CDATA[
Tells which true variants a somatic caller found, which it missed and which it made up, by kind of variant, clone and
allele fraction.

**Example.** Run Mutect2 or Strelka on the *tumour* and *normal* of *Simulated reads*. Give its VCF and the *Truth*
here, and open the figure of recall against allele fraction.

If you go on to reconstruct subclones from those calls, score that against *Truth for these calls*.
    ]]></help>
    <expand macro="citations"/>
</tool>

<tool id="clonesmith_score_calls" name="Score variant calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>against a simulated tumour</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" launcher="score_calls.py"/>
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
@REFERENCE@
$linked('--regions', 'regions.bed') $option('--sample', $sample)
--sv-distance $sv_distance $include_filtered --outdir out &&
(cd out && tar -cf ../truth.tar truth.*) &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <expand macro="truth"/>
        <param argument="--vcf" type="data" format="@VCF@" multiple="true" label="Somatic calls" help="From one caller or several. Several are scored each on its own, and together."/>
        <expand macro="optional_reference" help="With it, an indel matches however the caller placed it in a repeat."/>
        <expand macro="regions" label="Score only within these regions" help="If left empty, everywhere."/>
        <expand macro="free_text" argument="--sample" label="Sample that was called" help="Needed only if the tumour has several."/>
        <param argument="--sv-distance" type="integer" value="100" min="0" max="1000000" label="Bases by which a breakpoint may be off"/>
        <param argument="--include-filtered" type="boolean" truevalue="--include-filtered" falsevalue="" label="Count calls that the caller itself rejected"/>
    </inputs>
    <outputs>
        <expand macro="table" name="accuracy" file="out/accuracy.tsv" label="Recall and precision (${on_string})"/>
        <expand macro="table" name="variants" file="out/variants.tsv" label="Found, missed and false variants (${on_string})"/>
        <expand macro="table" name="junctions" file="out/junctions.tsv" label="Found, missed and false junctions (${on_string})"/>
        <data name="calls_truth" format="tar" from_work_dir="truth.tar" label="Truth for these calls, for 'Score a reconstruction' (${on_string})"/>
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

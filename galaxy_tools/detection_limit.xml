<tool id="clonesmith_detection_limit" name="Find the limit of detection" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of a caller, over a dilution series</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if sorted($truths.keys()) != sorted($calls.keys())
    echo "The truths and the calls must have the same names, one for each run. Run your caller over the whole collection of spiked reads." >&2 && exit 1;
#elif len($truths.keys()) < 2
    echo "A limit of detection needs two runs or more. For one run, use 'Score variant calls'." >&2 && exit 1;
#else
    @LINK_REFERENCE@
    $link('regions.bed', $regions)
    mkdir runs &&
    #for $truth in $truths
        python @SCRIPTS@/unpack_truth.py '$truth' $named('runs', $truth, '/truth') &&
    #end for
    #for $vcf in $calls
        ln -s '$vcf' $named('runs', $vcf, '/calls.vcf') &&
    #end for
    score_calls.py
    #for $truth in $truths
        --truth $named('runs', $truth) --vcf $named('runs', $truth, '/calls.vcf')
    #end for
    @MATCHING@
    --outdir out &&
    @SAVE_FIGURES@
#end if
    ]]></command>
    <inputs>
        <param name="truths" argument="--truth" type="data_collection" collection_type="list" format="tar" label="Truths" help="The collection from 'Spike a dilution series'."/>
        <param name="calls" argument="--vcf" type="data_collection" collection_type="list" format="@VCF@" label="Somatic calls" help="One caller's VCF for each run, under the same names as the truths. Running a caller over the collection of spiked reads gives just that."/>
        <expand macro="matching"/>
    </inputs>
    <outputs>
        <expand macro="table" name="limit" file="out/detection_limit.tsv" label="Limit of detection (${on_string})"/>
        <expand macro="table" name="detection" file="out/detection.tsv" label="Share found at each allele fraction (${on_string})"/>
        <expand macro="table" name="accuracy" file="out/accuracy.tsv" label="Recall and precision (${on_string})"/>
        <expand macro="table" name="variants" file="out/variants.tsv" label="Found, missed and false variants (${on_string})"/>
        <expand macro="report" label="Limit of detection"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="truths">
                <collection type="list">
                    <element name="Ann's $(first)" value="truth.tar" ftype="tar"/>
                    <element name="second" value="truth.tar" ftype="tar"/>
                </collection>
            </param>
            <param name="calls">
                <collection type="list">
                    <element name="second" value="calls.vcf" ftype="vcf"/>
                    <element name="Ann's $(first)" value="supported_calls.vcf" ftype="vcf"/>
                </collection>
            </param>
            <!-- Each truth has 50 SNVs, of which the two VCFs hold 40 and 10. -->
            <expand macro="has_match" name="limit" expression="SNV\t100\t50\t"/>
            <output name="variants">
                <assert_contents>
                    <has_text text="Ann's $(first)&#9;true" n="40"/>
                </assert_contents>
            </output>
            <expand macro="has_figure" name="Limit of detection"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="truths">
                <collection type="list">
                    <element name="only" value="truth.tar" ftype="tar"/>
                </collection>
            </param>
            <param name="calls">
                <collection type="list">
                    <element name="only" value="calls.vcf" ftype="vcf"/>
                </collection>
            </param>
            <assert_stderr>
                <has_text text="needs two runs or more"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
Fits the chance that a caller finds a variant to the variant's allele fraction, over all the runs of a series. The
*limit of detection* is the fraction at which that chance reaches 95%.

**Example.** Run *Spike a dilution series*, and then Mutect2 or FreeBayes over its *Spiked reads*. Give the *Truths* and
the collection of VCFs here. Choose fractions on both sides of the limit: if every variant is found, there is nothing
to fit.
    ]]></help>
    <expand macro="citations"/>
</tool>

<tool id="clonesmith_verify" name="Verify a tumour" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>by recounting its reads, and draw it</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@UNPACK_TRUTH@
#for $sample in $reads
    ln -s '$sample' $named('simulated', $sample, '.' + $sample.ext) &&
    #if $sample.is_of_type('cram')
        ln -s '$sample.metadata.cram_index' $named('simulated', $sample, '.cram.crai') &&
    #end if
#end for
@LINK_REFERENCE@
## The figures matter most when a check fails, and Galaxy's shell would stop at a bare failure.
status=0 && {
    verify_tumour.py simulated --outdir out
    @REFERENCE@
    @THREADS@ > '$checks' || status=\$?;
} &&
if [ -e out/report.html ]; then @SAVE_FIGURES@; fi &&
exit \$status
    ]]></command>
    <inputs>
        <param name="reads" type="data_collection" collection_type="list" format="bam,cram" label="Simulated reads" help="The collection from 'Simulate a tumour'."/>
        <expand macro="truth" help="From the same run."/>
        <expand macro="optional_reference" help="With it, the mutational spectrum is checked too. CRAM needs it."/>
    </inputs>
    <outputs>
        <data name="checks" format="txt" label="Verification: checks (${on_string})"/>
        <expand macro="report" label="Verification"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="reads">
                <collection type="list">
                    <element name="tumour" value="tumour.bam" ftype="bam"/>
                </collection>
            </param>
            <param name="truth" value="truth.tar" ftype="tar"/>
            <expand macro="test_reference"/>
            <output name="checks">
                <assert_contents>
                    <has_text_matching expression="spectrum +pass"/>
                    <has_text text="The reads agree with the truth"/>
                </assert_contents>
            </output>
            <output_collection name="figures" type="list" count="1"/>
        </test>
    </tests>
    <help><![CDATA[
Counts a simulated tumour's reads afresh and compares them with its truth: depth, allele balance, purity, each clone's
allele fraction, junctions and the mutational spectrum. The outputs turn red if they disagree by more than chance.

**Example.** Give the *Simulated reads* and the *Truth* of one run, and open *Verification: figures*. For each sample
you see the true tree, a peak of SNVs for each clone, and the depth and allele balance along the genome.
    ]]></help>
    <expand macro="citations"/>
</tool>

<tool id="clonesmith_study" name="Run a benchmark study" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>across tumours, depths and copy-number errors</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#import re
#set $names = []
#for $design in $designs
    #if $design
        #set $stem = re.sub(r'[^A-Za-z0-9_.-]+', '_', str($design.element_identifier)).removesuffix('.yaml')
        #silent $names.append('%d-%s.yaml' % (len($names) + 1, $stem[:25]))
        $link($names[-1], $design)
    #end if
#end for
#if $level.kind == 'reads'
    #set $bam, $vcf, $reference = $level.bam, $level.vcf, $level.reference
    @LINK_BAM@
    @LINK_GERMLINE@
    @LINK_REFERENCE@
    $link('regions.bed', $level.regions)
#end if
## A study file can name commands and paths. So it is written from this form and never uploaded.
cp '$study' study.json &&
study.py --study study.json --builtin-only
#for $name in $names
    --design $name
#end for
#if $level.kind == 'reads'
    --bam donor.bam --vcf $germline $linked('--regions', 'regions.bed')
    @REFERENCE@
#end if
--outdir out @THREADS@ &&
@SAVE_FIGURES@
    ]]></command>
    <configfiles>
        <configfile name="study"><![CDATA[#import json
    #def chosen($select)
    #return str($select).split(',') if $select else []
    #end def
    #set $fields = {'tumours': $chosen($presets), 'depths': str($depths), 'normal_depth': float($normal_depth), 'seed': int($seed)}
    #silent $fields.update(snv_callers=$chosen($snv_callers), cna_callers=$chosen($cna_callers))
    #silent $fields.update(cna_depths=$chosen($cna_depths), cna_errors=$chosen($cna_errors))
    #if str($snvs)
    #silent $fields.update(snvs=int($snvs))
    #end if
    #if $level.kind == 'counts'
    #silent $fields.update(genome=str($level.genome))
    #end if
    ${json.dumps($fields)}
        ]]></configfile>
    </configfiles>
    <inputs>
        <param name="presets" type="select" multiple="true" optional="true" label="Ready-made tumours">
            <expand macro="presets" chosen="true"/>
        </param>
        <param name="designs" argument="--design" type="data" format="yaml,json" multiple="true" optional="true" label="My own tumour designs" help="Choose at least one tumour, here or above."/>
        <param name="snvs" type="integer" optional="true" min="2" max="100000" label="SNVs in each tumour" help="If left empty, as designed."/>
        <conditional name="level">
            <param name="kind" type="select" label="Simulate">
                <option value="counts">Read counts only (quick; needs no data)</option>
                <option value="reads">Reads, from a donor</option>
            </param>
            <when value="counts">
                <param name="genome" type="select" label="Genome">
                    <option value="GRCh38">GRCh38</option>
                    <option value="GRCh37">GRCh37</option>
                </param>
            </when>
            <when value="reads">
                <expand macro="bam"/>
                <param argument="--vcf" type="data" format="@VCF@" label="Donor's germline variants"/>
                <expand macro="reference"/>
                <expand macro="regions"/>
            </when>
        </conditional>
        <param name="depths" type="text" value="8, 16, 32, 64, 128" optional="false" label="Depths of the tumour" help="Up to 12, with commas between.">
            <validator type="regex" message="Give depths such as 16, 32, 64">^ *[0-9.]{1,6} *(, *[0-9.]{1,6} *){0,11}$</validator>
        </param>
        <param name="normal_depth" type="float" value="30" min="1" max="100000" label="Depth of the normal"/>
        <param name="snv_callers" type="select" multiple="true" optional="false" label="SNV calls">
            <option value="perfect" selected="true">Perfect calls</option>
            <option value="baseline">From the built-in caller</option>
        </param>
        <param name="cna_callers" type="select" multiple="true" optional="false" label="Copy number">
            <option value="truth" selected="true">The true copy number</option>
            <option value="baseline">From the built-in caller</option>
        </param>
        <param name="cna_depths" type="select" multiple="true" optional="false" label="Copy number is called at">
            <option value="same" selected="true">The same depth as the SNVs</option>
            <option value="full">The full depth</option>
        </param>
        <param name="cna_errors" type="select" multiple="true" optional="true" label="Errors to put into the copy number" help="Each is run beside the unspoilt copy number.">
            <option value="ploidy">A wrong ploidy</option>
            <option value="gain-30">Gains in 30% of segments</option>
            <option value="loss-30">Losses in 30% of segments</option>
            <option value="mix-30">Gains and losses in 30% of segments</option>
            <option value="paper">All 16 of the SMC-Het study</option>
        </param>
        <param name="seed" type="integer" value="1" min="0" max="2147483647" label="Random seed" help="Change it for a replicate of the whole study."/>
    </inputs>
    <outputs>
        <expand macro="table" name="scores" file="out/scores.tsv" label="Study: scores"/>
        <expand macro="table" name="calls" file="out/calls.tsv" label="Study: error rates of the callers"/>
        <expand macro="table" name="cna_calls" file="out/cna_calls.tsv" label="Study: purity and ploidy, as called"/>
        <expand macro="table" name="ranking" file="out/ranking.tsv" label="Study: ranking"/>
        <expand macro="table" name="regression" file="out/regression.tsv" label="Study: what moves the scores"/>
        <expand macro="report" label="Study"/>
    </outputs>
    <tests>
        <test expect_num_outputs="7">
            <param name="presets" value="prostate"/>
            <param name="designs" value="design.yaml" ftype="yaml"/>
            <param name="snvs" value="200"/>
            <param name="depths" value="16, 64"/>
            <param name="cna_errors" value="ploidy"/>
            <output name="scores">
                <assert_contents>
                    <has_text_matching expression="prostate\t.*\b64\t.*ploidy"/>
                    <has_text text="1-design"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Runs the SMC-Het benchmark: every tumour is simulated at every depth, its SNVs and copy number are called, its
subclones are reconstructed, and the result is scored. A regression then says which of those choices matter.

**Example.** Keep the prostate and lung tumours, and choose *A wrong ploidy*. The figures show how the scores rise
with depth, and what the wrong ploidy costs.

In Galaxy a study uses clonesmith's own callers and method. To score another method, run its Galaxy tool on
*Simulate read counts*, and give the result to *Score a reconstruction*.
    ]]></help>
    <expand macro="citations"/>
</tool>

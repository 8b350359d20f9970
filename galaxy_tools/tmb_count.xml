<tool id="clonesmith_tmb_count" name="Count TMB" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>over the exome or a gene panel</description>
    <macros>
        <import>tmb_macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if $variants.kind == 'truth'
    #set $truth = $variants.truth
    @UNPACK_TRUTH@
#else
    #for $number, $file in enumerate($variants.files, 1)
        mkdir input$number && ln -s '$file' $named('input%d' % $number, $file) &&
    #end for
#end if
$link('panel.bed', $panel)
$link('coding.bed', $coding)
$link('samples.txt', $advanced.samples)
simulate_tmb.py count
#if $variants.kind == 'truth'
    simulated
#else
    #for $number, $file in enumerate($variants.files, 1)
        $named('input%d' % $number, $file)
    #end for
    --effects $variants.effects
#end if
$linked('--panel', 'panel.bed') $linked('--coding', 'coding.bed') $linked('--samples', 'samples.txt')
--threshold $threshold $paired $option('--megabases', $advanced.megabases) --confidence $advanced.confidence
--min-vaf $advanced.min_vaf --min-depth $advanced.min_depth --max-population-af $advanced.max_population_af
$advanced.keep_filtered $advanced.snvs_only $option('--normal', $advanced.normal)
--output tmb.tsv
    ]]></command>
    <inputs>
        <conditional name="variants">
            <param name="kind" type="select" label="Count the mutations of">
                <option value="files">Patients, in MAF or annotated VCF files</option>
                <option value="truth">A simulated tumour</option>
            </param>
            <when value="files">
                <param name="files" type="data" format="@TABLE@,@VCF@,maf" multiple="true" label="Mutations" help="Mutation Annotation Format (MAF) tables, or VCFs annotated by VEP or SnpEff."/>
                <param argument="--effects" type="select" label="Which count">
                    <option value="nonsynonymous">Non-synonymous mutations</option>
                    <option value="coding">All coding mutations</option>
                    <option value="all">All mutations (needs no annotation)</option>
                </param>
            </when>
            <when value="truth">
                <expand macro="truth"/>
            </when>
        </conditional>
        <param argument="--panel" type="data" format="bed" optional="true" label="Gene panel" help="Count only here. If left empty, over an exome of 35.6 Mb."/>
        <param argument="--coding" type="data" format="bed" optional="true" label="Coding exons" help="With a panel, only its coding part counts."/>
        <param argument="--threshold" type="float" value="10" min="0" max="10000" label="Threshold between low and high (mutations per Mb)"/>
        <param argument="--paired" type="boolean" truevalue="--paired" falsevalue="" label="Add the exome's count beside the panel's" help="For 'Fit the TMB model'."/>
        <section name="advanced" title="Advanced">
            <param argument="--samples" type="data" format="txt,tsv,csv" optional="true" label="List of samples" help="One a line. A MAF omits samples with no mutation, and this brings them in."/>
            <param argument="--megabases" type="float" optional="true" min="0.001" max="4000" label="Size to divide by (Mb)" help="If left empty, that of the regions above, or 35.6."/>
            <param argument="--confidence" type="float" value="0.95" min="0.5" max="0.9999" label="Coverage of the interval"/>
            <param argument="--min-vaf" type="float" value="0" min="0" max="1" label="Least allele fraction"/>
            <param argument="--min-depth" type="integer" value="0" min="0" max="1000000" label="Least depth in the tumour"/>
            <param argument="--max-population-af" type="float" value="1" min="0" max="1" label="Greatest frequency in gnomAD or ExAC"/>
            <param argument="--keep-filtered" type="boolean" truevalue="--keep-filtered" falsevalue="" label="Count variants that failed a filter"/>
            <param argument="--snvs-only" type="boolean" truevalue="--snvs-only" falsevalue="" label="Count only single-base changes"/>
            <expand macro="free_text" argument="--normal" label="VCF columns that are normals" help="With commas between. Needed only if the header does not say."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="table" name="tmb" file="tmb.tsv" label="TMB of each sample (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="variants">
                <param name="kind" value="files"/>
                <param name="files" value="cohort.maf" ftype="tabular"/>
            </conditional>
            <section name="advanced">
                <param name="megabases" value="20"/>
            </section>
            <expand macro="has_match" name="tmb" expression="P4\t400\t20\t20\t"/>
        </test>
    </tests>
    <help><![CDATA[
Counts each sample's tumour mutational burden (TMB), in mutations per megabase. The call is *high* or *low* only if
the whole confidence interval is on one side of the threshold, and otherwise *uncertain*.

**Example.** Give a cohort's MAF, and nothing else. A patient with 356 non-synonymous mutations has a TMB of
356 / 35.6 = 10. Give the table to *Plan a TMB trial* as your own counts.

These are research figures, not a diagnostic.
    ]]></help>
    <expand macro="tmb_citations"/>
</tool>

<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.0</token>
    <token name="@TABLE@">tabular,tsv,csv</token>
    <token name="@VCF@">vcf,vcf_bgzip</token>

    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">clonesmith</requirement>
            <yield/>
        </requirements>
        <required_files>
            <include path="scripts/*.py" type="glob"/>
        </required_files>
        <!-- Every job runs this, and a launcher takes ten times as long to answer. -->
        <version_command><![CDATA[python -c "import clonesmith; print('clonesmith', clonesmith.__version__)"]]></version_command>
    </xml>

    <!--
    option:     a flag with what the user typed, quoted, or nothing if the field is empty.
    named:      a quoted path that ends in a dataset's name.
    link:       gives a dataset, if there is one, a file name that means something in an error message.
    link_reads: likewise, with Galaxy's index of a BAM, which calling the germline would otherwise build again.
    linked:     a flag with that file name, if it was linked.
    -->
    <token name="@FUNCTIONS@"><![CDATA[
#import shlex
#set global $links = []
#def link($name, $dataset)
#if $dataset
#silent $links.append($name)
ln -s '$dataset' $name &&
#end if
#end def
#def link_reads($name, $dataset)
ln -s '$dataset' $name &&
#if $dataset.is_of_type('bam')
ln -s '$dataset.metadata.bam_index' ${name}.bai &&
#end if
#end def
#def linked($flag, $name)
#if $name in $links
$flag $name
#end if
#end def
#def option($flag, $value)
#if str($value)
${flag}=${shlex.quote(str($value))}
#end if
#end def
#def named($folder, $dataset, $suffix='')
#set $name = str($dataset.element_identifier).replace('/', '_').lstrip('.').encode()[-200:].decode(errors='ignore').removesuffix($suffix)
${shlex.quote($folder + '/' + ($name or 'unnamed') + $suffix)}
#end def
    ]]></token>
    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>
    <token name="@SCRIPTS@">'$__tool_directory__'/scripts</token>

    <xml name="free_text" tokens="argument,label" token_help="">
        <param argument="@ARGUMENT@" type="text" optional="true" label="@LABEL@" help="@HELP@">
            <sanitizer sanitize="false"/>
            <validator type="length" max="200"/>
        </param>
    </xml>
    <xml name="required_text" tokens="name,label" token_value="" token_help="">
        <param name="@NAME@" type="text" value="@VALUE@" optional="false" label="@LABEL@" help="@HELP@">
            <yield/>
            <sanitizer sanitize="false"/>
            <validator type="length" min="1" max="100"/>
        </param>
    </xml>
    <xml name="position" tokens="name,label">
        <param name="@NAME@" type="text" optional="false" label="@LABEL@" help="For example chr1:150000.">
            <sanitizer sanitize="false"/>
            <validator type="regex" message="Write a position as chr1:150000">^ *\S+:[0-9,]+ *$</validator>
        </param>
    </xml>
    <xml name="bases" tokens="name,label">
        <param name="@NAME@" type="text" optional="false" label="@LABEL@" help="As in a VCF: an indel includes the base before it.">
            <validator type="regex" message="Use A, C, G and T">^[ACGTacgt]{1,1000}$</validator>
        </param>
    </xml>
    <xml name="seed">
        <param argument="--seed" type="integer" value="1" min="0" max="2147483647" label="Random seed" help="The same seed and inputs give the same result. Change it for a replicate."/>
    </xml>
    <xml name="design_seed">
        <param argument="--seed" type="integer" optional="true" min="0" max="2147483647" label="Random seed" help="Leave empty to use the design's own. Change it for a replicate."/>
    </xml>
    <xml name="sex">
        <param argument="--sex" type="select" optional="true" label="Sex of the donor" help="If left empty, it is read from the depth on X.">
            <option value="female">Female</option>
            <option value="male">Male</option>
        </param>
    </xml>

    <!-- A donor: reads, germline variants and reference -->
    <xml name="bam" token_formats="bam,cram">
        <param argument="--bam" type="data" format="@FORMATS@" label="Donor's reads" help="A normal sample. With none of your own, run 'Make a synthetic donor'."/>
    </xml>
    <token name="@LINK_BAM@">$link_reads('donor.bam', $bam)</token>
    <xml name="germline" token_help="Of the same person as the reads, and phased if possible. If left empty, they are called from the reads.">
        <param argument="--vcf" type="data" format="@VCF@" optional="true" label="Donor's germline variants" help="@HELP@"/>
    </xml>
    <token name="@LINK_GERMLINE@"><![CDATA[
#set $germline = 'germline.vcf.gz' if $vcf and $vcf.is_of_type('vcf_bgzip') else 'germline.vcf'
$link($germline, $vcf)
    ]]></token>
    <xml name="vcf_sample">
        <expand macro="free_text" argument="--sample" label="Donor's column in the VCF" help="Needed only if the VCF has several samples and the reads do not name one of them."/>
    </xml>
    <xml name="regions" token_label="Regions" token_help="Where depth is measured and random events fall. If left empty, wherever the donor is well covered.">
        <param argument="--regions" type="data" format="bed" optional="true" label="@LABEL@" help="@HELP@"/>
    </xml>

    <xml name="reference_whens">
        <when value="history">
            <param name="fasta" argument="--reference" type="data" format="fasta" label="Reference genome"/>
        </when>
        <when value="cached">
            <param name="genome" type="select" label="Reference genome">
                <options from_data_table="all_fasta">
                    <filter type="sort_by" column="2"/>
                    <validator type="no_options" message="This server has no built-in genomes; take one from the history"/>
                </options>
            </param>
        </when>
    </xml>
    <xml name="reference">
        <conditional name="reference">
            <param name="source" type="select" label="Source of the reference genome" help="The one that the reads are aligned to.">
                <option value="history">From the history</option>
                <option value="cached">Built into this server</option>
            </param>
            <expand macro="reference_whens"/>
        </conditional>
    </xml>
    <xml name="optional_reference" tokens="help" token_none="None">
        <conditional name="reference">
            <param name="source" type="select" label="Source of the reference genome" help="@HELP@">
                <option value="none">@NONE@</option>
                <option value="history">From the history</option>
                <option value="cached">Built into this server</option>
            </param>
            <when value="none"/>
            <expand macro="reference_whens"/>
        </conditional>
    </xml>
    <token name="@LINK_REFERENCE@"><![CDATA[
#if $reference.source == 'history'
    $link('reference.fa', $reference.fasta)
#end if
    ]]></token>
    <token name="@REFERENCE@"><![CDATA[
$linked('--reference', 'reference.fa')
#if $reference.source == 'cached'
    --reference '$reference.genome.fields.path'
#end if
    ]]></token>

    <!-- A truth is a folder, which travels as one tar file. -->
    <xml name="truth" token_help="The 'Truth' dataset from 'Simulate a tumour' or 'Spike in variants'.">
        <param name="truth" type="data" format="tar" label="Truth" help="@HELP@"/>
    </xml>
    <token name="@UNPACK_TRUTH@"><![CDATA[python @SCRIPTS@/unpack_truth.py '$truth' simulated/truth &&]]></token>
    <xml name="truth_outputs" tokens="of">
        <data name="truth" format="tar" label="Truth, for the scoring tools (@OF@)"/>
        <data name="somatic" format="vcf" label="True small variants (@OF@)"/>
        <expand macro="table" name="clones" file="out/truth/clones.tsv" label="True clones (@OF@)"/>
        <expand macro="table" name="events" file="out/truth/events.tsv" label="What became of each event (@OF@)"/>
    </xml>
    <token name="@PACK_TRUTH@"><![CDATA[
tar -cf '$truth' -C out truth &&
gzip -dc out/truth/somatic.vcf.gz > '$somatic'
    ]]></token>

    <!-- How calls are matched with a truth -->
    <xml name="matching">
        <expand macro="optional_reference" help="With it, an indel matches however the caller placed it in a repeat."/>
        <expand macro="regions" label="Score only within these regions" help="If left empty, everywhere."/>
        <expand macro="free_text" argument="--sample" label="Sample that was called" help="Needed only if the tumour has several."/>
        <param argument="--sv-distance" type="integer" value="100" min="0" max="1000000" label="Bases by which a breakpoint may be off"/>
        <param argument="--include-filtered" type="boolean" truevalue="--include-filtered" falsevalue="" label="Count calls that the caller itself rejected"/>
    </xml>
    <token name="@MATCHING@"><![CDATA[
@REFERENCE@
$linked('--regions', 'regions.bed') $option('--sample', $sample) --sv-distance $sv_distance $include_filtered
    ]]></token>

    <xml name="presets" token_chosen="false">
        <option value="linear">Three clones in a chain (suits any genome)</option>
        <option value="branching">Two sibling subclones, with gains and losses</option>
        <option value="wgd">A whole-genome doubling, and one subclone</option>
        <option value="prostate" selected="@CHOSEN@">Prostate: 55% purity, three clonal losses</option>
        <option value="lung" selected="@CHOSEN@">Lung: tobacco, a doubled genome, APOBEC subclones</option>
        <option value="cll">Chronic lymphocytic leukaemia: trisomy 12, three subclones</option>
        <option value="breast">Breast: APOBEC, many rearrangements</option>
        <option value="colon">Colon: indels in repeats, nested subclones</option>
    </xml>
    <xml name="design">
        <param argument="--design" type="data" format="yaml,json" label="Tumour design" help="From 'Design a tumour', or a YAML file of your own."/>
    </xml>
    <xml name="mutagenesis">
        <section name="mutagenesis" title="Signatures and mutation rates">
            <param argument="--signatures" type="data" format="@TABLE@" multiple="true" optional="true" label="Signature tables" help="SBS96, DBS78 or ID83, such as COSMIC's. Needed if the design names a signature that is not built in."/>
            <param argument="--replication-timing" type="data" format="bedgraph,wig,bigwig" optional="true" label="Replication timing" help="Higher is earlier. Late regions then mutate more."/>
            <param argument="--weights" type="data" format="bedgraph,wig,bigwig" multiple="true" optional="true" label="Relative mutation rates by position"/>
        </section>
    </xml>
    <token name="@LINK_DESIGN@"><![CDATA[
$link('design.yaml', $design)
$link('regions.bed', $regions)
#set $timing = $mutagenesis.replication_timing
#set $timing_file = 'timing.' + $timing.ext
$link($timing_file, $timing)
#for $number, $table in enumerate($mutagenesis.signatures, 1)
    $link('signatures%d.tsv' % $number, $table)
#end for
#for $number, $track in enumerate($mutagenesis.weights, 1)
    $link('weights%d.%s' % ($number, $track.ext), $track)
#end for
    ]]></token>
    <token name="@DESIGN@"><![CDATA[
--design design.yaml $linked('--regions', 'regions.bed') $linked('--replication-timing', $timing_file)
#for $name in $links
    #if $name.startswith('signatures')
        --signatures $name
    #elif $name.startswith('weights')
        --weights $name
    #end if
#end for
--depth-fraction $depth_fraction $option('--seed', $seed)
    ]]></token>
    <xml name="depth_fraction">
        <param argument="--depth-fraction" type="float" value="1" min="0.0001" max="1" label="Share of the design's depth to keep (0 to 1)" help="Runs at 0.5 and 0.25 are subsets of the full one, for a series of depths."/>
    </xml>
    <xml name="genome_outputs" tokens="of">
        <data name="structural" format="vcf" label="True structural variants (@OF@)"/>
        <expand macro="table" name="copy_number" file="out/truth/copy_number.tsv" label="True copy number of each clone (@OF@)"/>
        <collection name="battenberg" type="list" label="True copy number in Battenberg's layout (@OF@)">
            <discover_datasets pattern="battenberg\.(?P&lt;designation&gt;.+)\.txt" directory="out/truth" format="tabular"/>
        </collection>
    </xml>
    <token name="@UNZIP_STRUCTURAL@"><![CDATA[gzip -dc out/truth/structural.vcf.gz > '$structural']]></token>

    <!-- Galaxy copies from_work_dir, so a large output is written or moved to its dataset instead. -->
    <xml name="table" tokens="name,file,label">
        <data name="@NAME@" format="tabular" from_work_dir="@FILE@" label="@LABEL@">
            <yield/>
        </data>
    </xml>
    <xml name="bams" tokens="name,label">
        <collection name="@NAME@" type="list" label="@LABEL@">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.bam$" directory="out" format="bam"/>
            <yield/>
        </collection>
    </xml>
    <!-- Most servers show HTML as source text, so a report's figures are outputs too. -->
    <xml name="report" tokens="label">
        <data name="report" format="html" from_work_dir="out/report.html" label="@LABEL@: report"/>
        <collection name="figures" type="list" label="@LABEL@: figures">
            <discover_datasets pattern="\d+ (?P&lt;designation&gt;.+)\.png$" directory="figures" format="png"/>
        </collection>
    </xml>
    <token name="@SAVE_FIGURES@"><![CDATA[python @SCRIPTS@/save_figures.py out/report.html figures]]></token>

    <xml name="test_donor">
        <param name="bam" value="donor.bam" ftype="bam"/>
        <param name="vcf" value="germline.vcf" ftype="vcf"/>
        <expand macro="test_reference"/>
    </xml>
    <xml name="test_reference">
        <conditional name="reference">
            <param name="source" value="cached"/>
            <param name="genome" value="synthetic"/>
        </conditional>
    </xml>
    <xml name="has_text" tokens="name,text">
        <output name="@NAME@">
            <assert_contents>
                <has_text text="@TEXT@"/>
            </assert_contents>
        </output>
    </xml>
    <xml name="has_match" tokens="name,expression">
        <output name="@NAME@">
            <assert_contents>
                <has_text_matching expression="@EXPRESSION@"/>
            </assert_contents>
        </output>
    </xml>
    <xml name="has_figure" tokens="name">
        <output_collection name="figures" type="list">
            <element name="@NAME@" ftype="png">
                <assert_contents>
                    <has_image_width min="400"/>
                </assert_contents>
            </element>
        </output_collection>
    </xml>
    <xml name="has_reads" tokens="name,least,most">
        <element name="@NAME@" ftype="bam">
            <assert_contents>
                <has_size min="@LEAST@" max="@MOST@"/>
            </assert_contents>
        </element>
    </xml>

    <xml name="citations">
        <citations>
            <citation type="bibtex">@article{salcedo2020,
    author = {Salcedo, Adriana and Tarabichi, Maxime and Espiritu, Shadrielle Melijah G. and Deshwar, Amit G. and others},
    title = {A community effort to create standards for evaluating tumor subclonal reconstruction},
    journal = {Nature Biotechnology}, year = {2020}, volume = {38}, number = {1}, pages = {97--107},
    doi = {10.1038/s41587-019-0364-z}}</citation>
        </citations>
    </xml>
</macros>

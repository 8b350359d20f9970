<!-- What the tools that write a tumour's reads have in common. -->
<macros>
    <import>macros.xml</import>

    <xml name="requirements_with_aligners">
        <expand macro="requirements">
            <requirement type="package" version="0.7.17">bwa</requirement>
            <requirement type="package" version="2.24">minimap2</requirement>
        </expand>
    </xml>

    <xml name="read_format">
        <param name="read_format" argument="--format" type="select" label="Write the reads as">
            <option value="bam">BAM: aligned, ready for a variant caller</option>
            <option value="cram">CRAM: the same, but smaller</option>
            <option value="fastq">FASTQ: to test the alignment too</option>
        </param>
    </xml>
    <xml name="advanced">
        <section name="advanced" title="Advanced">
            <param argument="--donor" type="data" format="zip" optional="true" label="Prepared donor" help="From 'Prepare a donor', for the same reads and reference. It takes the place of the germline variants."/>
            <expand macro="vcf_sample"/>
            <param argument="--top-up" type="boolean" truevalue="--top-up" falsevalue="" label="Make up reads where the donor is too shallow" help="Otherwise such a run is refused. The made-up reads are modelled on the donor's, and the truth says where they are."/>
            <conditional name="realign">
                <param name="aligner" type="select" label="Realign the reads of indels and junctions" help="Against the whole genome is slower, but reads in repeats then behave as they would in your pipeline.">
                    <option value="nearby">Near their own place</option>
                    <option value="bwa_cached">To the whole genome, by BWA-MEM with an index of this server</option>
                    <option value="bwa">To the whole genome, by BWA-MEM with a new index (an hour for a human genome)</option>
                    <option value="minimap2">To the whole genome, by minimap2</option>
                </param>
                <when value="nearby"/>
                <when value="bwa_cached">
                    <param name="index" argument="--aligner-index" type="select" label="BWA-MEM index" help="Of the genome that the reads are aligned to.">
                        <options from_data_table="bwa_mem_indexes">
                            <filter type="sort_by" column="2"/>
                            <validator type="no_options" message="This server has no BWA-MEM indexes; choose a new index"/>
                        </options>
                    </param>
                </when>
                <when value="bwa"/>
                <when value="minimap2"/>
            </conditional>
        </section>
    </xml>

    <token name="@LINK_DONOR@"><![CDATA[
@LINK_BAM@
@LINK_GERMLINE@
@LINK_REFERENCE@
$link('prepared.zip', $advanced.donor)
#if $advanced.realign.aligner == 'bwa'
    bwa index -p bwa_index '${$reference.fasta if $reference.source == 'history' else $reference.genome.fields.path}' 2> bwa.log &&
#end if
    ]]></token>
    <!-- Both the reads and the reference are always given, so the paths inside a prepared donor are never followed. -->
    <token name="@DONOR_AND_READS@"><![CDATA[
--bam donor.bam
@REFERENCE@
#if $advanced.donor
    --donor prepared.zip
#else
    $linked('--vcf', $germline) $option('--sample', $advanced.sample)
#end if
#if $advanced.realign.aligner == 'bwa_cached'
    --aligner bwa-mem --aligner-index '$advanced.realign.index.fields.path'
#elif $advanced.realign.aligner == 'bwa'
    --aligner bwa-mem --aligner-index bwa_index
#elif $advanced.realign.aligner == 'minimap2'
    --aligner minimap2
#end if
--format $read_format $advanced.top_up
    ]]></token>
    <!-- Galaxy pairs files only by the words forward and reverse. -->
    <token name="@NAME_MATES@"><![CDATA[
find out -name '*_R1.fastq.gz' -exec sh -c 'stem=\${1%_R1.fastq.gz} && mv "\$1" "\$stem.forward" && mv "\$stem"_R2.fastq.gz "\$stem.reverse"' sh '{}' ';'
    ]]></token>

    <xml name="reads_outputs" tokens="of">
        <collection name="reads" type="list" label="Simulated reads (@OF@)">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.(?P&lt;ext&gt;bam|cram)$" directory="out"/>
            <filter>read_format != 'fastq'</filter>
        </collection>
        <collection name="pairs" type="list:paired" label="Simulated read pairs (@OF@)">
            <discover_datasets pattern="(?P&lt;identifier_0&gt;.+)\.(?P&lt;identifier_1&gt;forward|reverse)$" directory="out" format="fastqsanger.gz"/>
            <filter>read_format == 'fastq'</filter>
        </collection>
        <collection name="unpaired" type="list" label="Simulated reads with no mate (@OF@)">
            <discover_datasets pattern="(?P&lt;designation&gt;.+_(single|orphans))\.fastq\.gz$" directory="out" format="fastqsanger.gz"/>
            <filter>read_format == 'fastq'</filter>
        </collection>
    </xml>
</macros>

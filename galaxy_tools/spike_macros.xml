<macros>
    <import>reads_macros.xml</import>

    <xml name="variants">
        <conditional name="listed">
            <param name="kind" type="select" label="The variants are">
                <option value="files">In a file</option>
                <option value="form">Typed here</option>
            </param>
            <when value="files">
                <param argument="--variants" type="data" format="@VCF@,@TABLE@,bed,txt" multiple="true" label="Variants" help="A VCF; a table with the columns contig, position, ref, alt and vaf; or BAMSurgeon's files."/>
                <param name="sequences" type="data" format="fasta" optional="true" label="Sequences to insert" help="Only for a BAMSurgeon file that names them."/>
            </when>
            <when value="form">
                <repeat name="rows" title="Variant" min="1" default="1" max="100">
                    <expand macro="position" name="position" label="Position"/>
                    <expand macro="bases" name="ref" label="Reference bases"/>
                    <expand macro="bases" name="alt" label="New bases"/>
                    <yield/>
                </repeat>
            </when>
        </conditional>
        <expand macro="bam"/>
        <expand macro="germline"/>
        <expand macro="reference"/>
    </xml>
    <xml name="spike_depths">
        <expand macro="regions" help="Where depth is measured. If left empty, wherever the donor is well covered."/>
        <param argument="--depth" type="float" optional="true" min="0.01" max="1000000" label="Depth of the spiked sample" help="If left empty, the most that the donor allows."/>
        <param argument="--normal-depth" type="float" value="0" min="0" max="1000000" label="Depth of a matched normal" help="0 gives none. Its reads are set aside from the donor's, so the spiked sample gets fewer."/>
    </xml>
    <xml name="typed_variants">
        <configfiles>
            <configfile name="typed"><![CDATA[contig position ref alt vaf
#if $listed.kind == 'form'
#for $row in $listed.rows
#set $contig, $position = str($row.position).strip().rsplit(':', 1)
$contig ${position.replace(',', '')} $row.ref $row.alt ${round(float($row.get('percentage', 50)) / 100, 10)}
#end for
#end if
]]></configfile>
        </configfiles>
    </xml>

    <token name="@SPIKE_INPUTS@"><![CDATA[
@LINK_DONOR@
$link('regions.bed', $regions)
#if $listed.kind == 'form'
    tr ' ' '\t' < '$typed' > typed_variants &&
    #silent $links.append('typed_variants')
#else
    #for $number, $file in enumerate($listed.variants, 1)
        $link('file%d_variants' % $number, $file)
    #end for
    $link('inserted_variants', $listed.sequences)
#end if
    ]]></token>
    <token name="@SPIKE@"><![CDATA[
#for $name in $links
    #if $name.endswith('_variants')
        --variants $name
    #end if
#end for
@DONOR_AND_READS@
$linked('--regions', 'regions.bed') $option('--depth', $depth) --normal-depth $normal_depth --seed $seed
    ]]></token>
</macros>

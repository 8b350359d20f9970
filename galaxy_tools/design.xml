<tool id="clonesmith_design" name="Design a tumour" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>from a preset, clone by clone, or like a real one</description>
    <macros>
        <import>macros.xml</import>
        <xml name="haplotype">
            <param name="haplotype" type="integer" optional="true" min="1" max="2" label="Haplotype (1 or 2)" help="Which parent's copy. If left empty, it is drawn."/>
        </xml>
        <xml name="random_variants" tokens="type,count">
            <when value="@TYPE@">
                <param name="count" type="integer" value="@COUNT@" min="0" max="5000000" label="How many"/>
                <repeat name="processes" title="Mutational process" help="With none, all kinds of change are alike.">
                    <expand macro="required_text" name="signature" label="Process" help="Choose a built-in one, or type a name such as SBS5 from the signature table that you will give to 'Simulate a tumour'.">
                        <option value="flat">flat</option>
                        <yield/>
                    </expand>
                    <param name="weight" type="float" value="1" min="0" max="1000000" label="Weight" help="Relative to this event's other processes."/>
                </repeat>
            </when>
        </xml>
        <xml name="on_region" tokens="type">
            <when value="@TYPE@">
                <expand macro="required_text" name="region" label="Region" help="A chromosome (chr2), or part of one (chr1:1-200000)."/>
                <expand macro="haplotype"/>
            </when>
        </xml>
        <xml name="purity" token_help="Leave empty for the usual one of this kind of design.">
            <param name="purity" type="float" optional="true" min="0.01" max="100" label="Purity (% of cells that are tumour)" help="@HELP@"/>
        </xml>
        <xml name="fit">
            <expand macro="regions" label="Fit to the donor's regions" help="Choose these unless the donor is a whole human genome: for example 'Synthetic donor: regions'. The design's events are then moved to where there are reads."/>
        </xml>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if $tumour.kind == 'clones'
    python @SCRIPTS@/design_from_form.py '$form' design.yaml
#else
    #if $tumour.kind in ('preset', 'random', 'like')
        $link('regions.bed', $tumour.regions)
    #end if
    #if $tumour.kind == 'frequencies'
        $link('frequencies.tsv', $tumour.frequencies)
    #elif $tumour.kind == 'like'
        $link('segments.tsv', $tumour.like)
        $link('snvs.vcf', $tumour.snvs)
        $link('svs.vcf', $tumour.svs)
        #set $vcf, $reference = $tumour.vcf, $tumour.reference
        @LINK_GERMLINE@
        @LINK_REFERENCE@
    #end if
    design_tumour.py --outdir . --seed $seed
    #if $tumour.kind == 'preset'
        --preset $tumour.preset
    #elif $tumour.kind == 'random'
        --random --count $tumour.count --samples $tumour.samples
    #elif $tumour.kind == 'growth'
        --growth --cells $tumour.cells --selection $tumour.selection --driver-at $tumour.driver_at
        --mutation-rate $tumour.mutation_rate --clonal-snvs $tumour.clonal_snvs --biopsies $tumour.biopsies
        --biopsy-share $tumour.biopsy_share --min-frequency $tumour.min_frequency
    #elif $tumour.kind == 'frequencies'
        --frequencies frequencies.tsv
        #if $tumour.unit
            --unit $tumour.unit
        #end if
    #elif $tumour.kind == 'like'
        --like segments.tsv $linked('--snvs', 'snvs.vcf') $linked('--svs', 'svs.vcf')
        $option('--like-sample', $tumour.like_sample) $linked('--vcf', $germline)
        @REFERENCE@
    #end if
    #if $tumour.kind != 'random'
        --name design
    #end if
    #if str($tumour.purity)
        --purity ${round(float($tumour.purity) / 100, 10)}
    #end if
    $linked('--regions', 'regions.bed')
    $option('--depth', $depth)
    $option('--normal-depth', $normal_depth)
    > /dev/null
#end if
    ]]></command>
    <configfiles>
        <inputs name="form"/>
    </configfiles>
    <inputs>
        <conditional name="tumour">
            <param name="kind" type="select" label="Start from">
                <option value="preset">A ready-made tumour</option>
                <option value="clones">My own clones and their events</option>
                <option value="like">A real tumour's copy number and calls</option>
                <option value="random">A cohort of random tumours</option>
                <option value="growth">A tumour grown in 3D, with biopsies</option>
                <option value="frequencies">A table of mutation frequencies</option>
            </param>
            <when value="preset">
                <param argument="--preset" type="select" label="Tumour">
                    <expand macro="presets"/>
                </param>
                <expand macro="fit"/>
                <expand macro="purity"/>
            </when>
            <when value="clones">
                <repeat name="clones" title="Clone" min="1" default="1" max="100" help="Insert the founding clone first, and then its subclones.">
                    <expand macro="required_text" name="name" value="trunk" label="Name" help="Each clone needs its own."/>
                    <param name="parent" type="text" optional="true" label="Parent" help="The name of the clone that it arose from. Leave empty for the founding clone.">
                        <sanitizer sanitize="false"/>
                        <validator type="length" max="100"/>
                    </param>
                    <param name="percentage" type="float" value="80" min="0" max="100" label="Percentage of all cells" help="Its subclones' cells included, so children together cannot exceed their parent. The founding clone's is the purity."/>
                    <repeat name="events" title="Event" default="1" help="In the order in which they happened.">
                        <conditional name="event">
                            <param name="type" type="select" label="What happens">
                                <option value="snvs">Random single-base changes (SNVs)</option>
                                <option value="indels">Random small insertions and deletions</option>
                                <option value="doublets">Random two-base changes</option>
                                <option value="variant">One chosen small variant</option>
                                <option value="gain">Gain of a copy</option>
                                <option value="loss">Loss of a copy</option>
                                <option value="wgd">Whole-genome doubling</option>
                                <option value="deletion">Deletion, with its junction</option>
                                <option value="duplication">Tandem duplication, with its junction</option>
                                <option value="inversion">Inversion</option>
                                <option value="translocation">Translocation</option>
                                <option value="junction">A single junction, with no change of copy number</option>
                                <option value="insertion">Insertion of a long sequence, such as a virus</option>
                                <option value="svs">Random rearrangements</option>
                            </param>
                            <expand macro="random_variants" type="snvs" count="500">
                                <option value="cpg">cpg</option>
                                <option value="apobec">apobec</option>
                                <option value="tobacco">tobacco</option>
                                <option value="uv">uv</option>
                            </expand>
                            <expand macro="random_variants" type="indels" count="50">
                                <option value="tobacco">tobacco</option>
                                <option value="slippage">slippage</option>
                                <option value="microhomology">microhomology</option>
                            </expand>
                            <expand macro="random_variants" type="doublets" count="20">
                                <option value="tobacco">tobacco</option>
                                <option value="uv">uv</option>
                            </expand>
                            <when value="variant">
                                <expand macro="position" name="position" label="Position"/>
                                <expand macro="bases" name="ref" label="Reference bases"/>
                                <expand macro="bases" name="alt" label="New bases"/>
                                <expand macro="haplotype"/>
                            </when>
                            <expand macro="on_region" type="gain"/>
                            <expand macro="on_region" type="loss"/>
                            <when value="wgd"/>
                            <expand macro="on_region" type="deletion"/>
                            <expand macro="on_region" type="duplication"/>
                            <expand macro="on_region" type="inversion"/>
                            <when value="translocation">
                                <expand macro="position" name="position1" label="First breakpoint"/>
                                <expand macro="position" name="position2" label="Second breakpoint"/>
                                <param name="reciprocal" type="boolean" checked="true" label="Keep both products" help="Otherwise only the one that begins as the first chromosome."/>
                            </when>
                            <when value="junction">
                                <expand macro="position" name="position1" label="First breakpoint"/>
                                <expand macro="position" name="position2" label="Second breakpoint"/>
                                <param name="strands" type="select" label="Join">
                                    <option value="+-">What lies before the first to what follows the second</option>
                                    <option value="-+">What follows the first to what lies before the second</option>
                                    <option value="++">What lies before each</option>
                                    <option value="--">What follows each</option>
                                </param>
                            </when>
                            <when value="insertion">
                                <expand macro="position" name="position" label="After the position"/>
                                <param name="sequence" type="text" area="true" optional="false" label="Sequence" help="Up to a million bases. Reads that lie wholly inside it need 'Make up reads' in 'Simulate a tumour'.">
                                    <sanitizer sanitize="false"/>
                                    <validator type="regex" message="Use A, C, G and T, with no FASTA header">^[ACGTacgt\s]+$</validator>
                                </param>
                                <expand macro="haplotype"/>
                            </when>
                            <when value="svs">
                                <param name="count" type="integer" value="3" min="0" max="10000" label="How many"/>
                                <param name="smallest" type="integer" value="1000" min="1" max="250000000" label="Smallest (bases)"/>
                                <param name="largest" type="integer" value="50000" min="1" max="250000000" label="Largest (bases)"/>
                            </when>
                        </conditional>
                    </repeat>
                </repeat>
            </when>
            <when value="like">
                <param argument="--like" type="data" format="@TABLE@" label="Copy-number segments" help="From Battenberg, ASCAT, FACETS, TITAN, PURPLE, Sequenza or CNVkit. Subclonal segments become subclones."/>
                <expand macro="purity" help="The real tumour's. Needed unless the table gives it."/>
                <param argument="--snvs" type="data" format="@VCF@" optional="true" label="Its small somatic variants"/>
                <param argument="--svs" type="data" format="@VCF@" optional="true" label="Its structural variants"/>
                <expand macro="free_text" argument="--like-sample" label="Tumour to copy" help="Needed only if the table holds several."/>
                <expand macro="germline" help="With them, somatic variants that clash with the donor's own are left out."/>
                <expand macro="optional_reference" help="With it, the design is fitted to the donor's chromosomes."/>
                <expand macro="regions" label="Fit to the donor's regions" help="Choose these unless the donor is a whole genome."/>
            </when>
            <when value="random">
                <param argument="--count" type="integer" value="5" min="1" max="1000" label="Tumours" help="The result is a collection of designs, which 'Simulate a tumour' can run over."/>
                <param argument="--samples" type="integer" value="1" min="1" max="100" label="Samples of each"/>
                <expand macro="fit"/>
                <expand macro="purity"/>
            </when>
            <when value="growth">
                <param argument="--cells" type="integer" value="50000" min="100" max="2000000" label="Final number of cells"/>
                <param argument="--selection" type="float" value="0" min="0" max="10" label="Advantage of the driver" help="At 0.5, its cells divide 1.5 times as fast. At 0, growth is neutral."/>
                <param argument="--driver-at" type="integer" value="30" min="2" max="2000000" label="Number of cells when the driver arises"/>
                <param argument="--mutation-rate" type="float" value="5" min="0" max="1000" label="New SNVs in each daughter cell"/>
                <param argument="--clonal-snvs" type="integer" value="500" min="0" max="1000000" label="SNVs of the first cell"/>
                <param argument="--biopsies" type="integer" value="3" min="1" max="100" label="Biopsies"/>
                <param argument="--biopsy-share" type="float" value="0.1" min="0.001" max="1" label="Share of the cells in each biopsy (0 to 1)"/>
                <param argument="--min-frequency" type="float" value="0.02" min="0.001" max="1" label="Leave out lineages rarer than this (0 to 1)"/>
                <expand macro="purity"/>
            </when>
            <when value="frequencies">
                <param argument="--frequencies" type="data" format="@TABLE@" label="Frequencies" help="A column 'mutation', and a column for each sample."/>
                <param argument="--unit" type="select" optional="true" label="They are shares of" help="If left empty, as the header says, or else of the tumour cells.">
                    <option value="ccf">The tumour cells (CCF)</option>
                    <option value="prevalence">All cells</option>
                    <option value="vaf">The reads (VAF)</option>
                </param>
                <expand macro="purity"/>
            </when>
        </conditional>
        <param argument="--depth" type="float" optional="true" min="0.01" max="1000000" label="Depth of the tumour" help="If left empty, the most that the donor allows."/>
        <param argument="--normal-depth" type="float" optional="true" min="0" max="1000000" label="Depth of the matched normal" help="If left empty, half the tumour's. 0 gives no normal."/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <data name="design" format="yaml" from_work_dir="design.yaml" label="Tumour design">
            <filter>tumour['kind'] != 'random'</filter>
        </data>
        <collection name="designs" type="list" label="Tumour designs">
            <discover_datasets pattern="(?P&lt;designation&gt;random-\d+)\.yaml" format="yaml"/>
            <filter>tumour['kind'] == 'random'</filter>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="preset"/>
                <param name="preset" value="prostate"/>
                <param name="purity" value="40"/>
            </conditional>
            <param name="depth" value="25"/>
            <output name="design" ftype="yaml">
                <assert_contents>
                    <has_text_matching expression="prevalence: 0\.4\b"/>
                    <has_text text="tumour: 25"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="clones"/>
                <repeat name="clones">
                    <param name="name" value="Ann's &quot;big&quot; $(one)"/>
                    <repeat name="events">
                        <conditional name="event">
                            <param name="type" value="snvs"/>
                            <param name="count" value="7"/>
                            <repeat name="processes">
                                <param name="signature" value="uv"/>
                                <param name="weight" value="2"/>
                            </repeat>
                        </conditional>
                    </repeat>
                </repeat>
                <repeat name="clones">
                    <param name="name" value="late"/>
                    <param name="parent" value="Ann's &quot;big&quot; $(one)"/>
                    <param name="percentage" value="35"/>
                    <repeat name="events">
                        <conditional name="event">
                            <param name="type" value="translocation"/>
                            <param name="position1" value="chr1:500"/>
                            <param name="position2" value="chr2:900"/>
                        </conditional>
                    </repeat>
                    <repeat name="events">
                        <conditional name="event">
                            <param name="type" value="junction"/>
                            <param name="position1" value="chr1:3,000"/>
                            <param name="position2" value="chr2:2000"/>
                            <param name="strands" value="--"/>
                        </conditional>
                    </repeat>
                    <repeat name="events">
                        <conditional name="event">
                            <param name="type" value="insertion"/>
                            <param name="position" value="chr2:3000"/>
                            <param name="sequence" value="GATTACA&#10;ttag gc"/>
                            <param name="haplotype" value="2"/>
                        </conditional>
                    </repeat>
                </repeat>
            </conditional>
            <output name="design" ftype="yaml">
                <assert_contents>
                    <has_text text="parent: Ann's &quot;big&quot; $(one)"/>
                    <has_text text="prevalence: 0.35"/>
                    <has_text text="{uv: 2.0}"/>
                    <has_text text="['chr1:500', 'chr2:900']"/>
                    <has_text_matching expression="type: junction\b[^}]*strands: '?--"/>
                    <has_text text="sequence: GATTACATTAGGC"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="tumour">
                <param name="kind" value="clones"/>
                <repeat name="clones">
                    <param name="percentage" value="30"/>
                </repeat>
                <repeat name="clones">
                    <param name="name" value="late"/>
                    <param name="parent" value="trunk"/>
                    <param name="percentage" value="50"/>
                </repeat>
            </conditional>
            <assert_stderr>
                <has_text text="the children of 'trunk' add up to"/>
            </assert_stderr>
        </test>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="random"/>
                <param name="count" value="2"/>
            </conditional>
            <output_collection name="designs" type="list" count="2">
                <element name="random-002">
                    <assert_contents>
                        <has_text text="type: snvs"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="like"/>
                <param name="like" value="battenberg.tsv" ftype="tabular"/>
                <param name="purity" value="65"/>
                <param name="snvs" value="calls.vcf" ftype="vcf"/>
                <param name="svs" value="junctions.vcf" ftype="vcf"/>
                <param name="vcf" value="germline.vcf" ftype="vcf"/>
                <expand macro="test_reference"/>
            </conditional>
            <output name="design" ftype="yaml">
                <assert_contents>
                    <has_text text="prevalence: 0.65"/>
                    <has_text_matching expression="type: gain, .*region: .chr1:1-2000."/>
                    <has_text text="type: variant" n="10"/>
                    <has_text text="['chr2:1000', 'chr2:1501']"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="growth"/>
                <param name="cells" value="300"/>
                <param name="selection" value="0.5"/>
                <param name="clonal_snvs" value="123"/>
                <param name="biopsies" value="2"/>
                <param name="min_frequency" value="0.2"/>
            </conditional>
            <output name="design" ftype="yaml">
                <assert_contents>
                    <has_text_matching expression="count: 12[3-9]"/>
                    <has_text text="name: R2"/>
                    <not_has_text text="name: R3"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="tumour">
                <param name="kind" value="frequencies"/>
                <param name="frequencies" value="frequencies.tsv" ftype="tabular"/>
                <param name="unit" value="vaf"/>
            </conditional>
            <!-- A VAF of 0.3 is one copy in 60% of the cells. -->
            <expand macro="has_match" name="design" expression="name: R2[^}]*: 0\.8\b[^}]*: 0\.6\b"/>
        </test>
    </tests>
    <help><![CDATA[
A *design* says which clones a tumour has, how they descend from one another, what share of the cells each holds, and
what happened in each. Give it to *Simulate a tumour*. It is a small YAML file, so you can also download it, edit it
and upload it again.

**Example.** Choose *My own clones and their events*, and enter:

======  ======  ==========  ======================================
Name    Parent  Percentage  Events
======  ======  ==========  ======================================
trunk           80          500 SNVs, then a gain of chr1:1-200000
left    trunk   45          300 SNVs
right   trunk   20          200 SNVs, then a loss of chr2
======  ======  ==========  ======================================

This tumour is 80% pure. Of all cells, 45% are *left*, 20% are *right*, 15% carry the trunk's events alone, and 20%
are normal. Order matters: an SNV made before a gain is copied with it, and one made after is not.

The default synthetic donor has chr1 (450,000 bases), chr2 (350,000) and chrX (200,000).
    ]]></help>
    <expand macro="citations"/>
</tool>

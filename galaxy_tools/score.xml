<tool id="clonesmith_score" name="Score a reconstruction" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>by the rules of the SMC-Het challenge</description>
    <macros>
        <import>macros.xml</import>
        <xml name="purities">
            <repeat name="purities" title="Purity that the method was given" help="With none, the true purity turns CCFs into shares of all cells, and 1A is not scored.">
                <param argument="--purity" type="float" value="0.8" min="0.001" max="1" label="Purity (0 to 1)"/>
                <param name="sample" type="text" optional="true" label="Sample" help="Leave empty if there is only one.">
                    <sanitizer sanitize="false"/>
                    <validator type="length" max="100"/>
                </param>
            </repeat>
        </xml>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@UNPACK_TRUTH@
#if $prediction.kind == 'answers'
    mkdir answers &&
    #for $answer in $prediction.answers
        ln -s '$answer' $named('answers', $answer) &&
    #end for
    #set $results = 'answers'
#elif $prediction.kind == 'table'
    #set $results = 'results.tsv'
    $link($results, $prediction.table)
    $link('tree.newick', $prediction.tree)
#elif $prediction.kind == 'dpclust'
    #set $results = 'bestClusterInfo.txt'
    $link($results, $prediction.clusters)
    $link('bestConsensusAssignments.bed', $prediction.assignments)
    $link('mutationClusterLikelihoods.bed', $prediction.likelihoods)
#else
    #set $results = 'summ.json'
    $link($results, $prediction.summary)
    $link('muts.json', $prediction.mutations)
    $link('mutass.zip', $prediction.assignments)
#end if
score.py --truth simulated --prediction $results $linked('--tree', 'tree.newick')
#if $prediction.kind in ('table', 'dpclust')
    #for $given in $prediction.purities
        $option('--purity', '%s=%s' % ($given.sample, $given.purity))
    #end for
#end if
--report out/report.html > scores.txt &&
sed -E 's/ {2,}/\t/g' scores.txt > '$scores' &&
@SAVE_FIGURES@
    ]]></command>
    <inputs>
        <expand macro="truth" help="From the simulation. If the method was given a caller's SNVs, take the truth from 'Score variant calls' instead."/>
        <conditional name="prediction">
            <param name="kind" type="select" label="The reconstruction is from">
                <option value="answers">'Reconstruct subclones', or other files in the SMC-Het format</option>
                <option value="table">PyClone-VI, PhyClone, or a plain table</option>
                <option value="dpclust">DPClust</option>
                <option value="phylowgs">PhyloWGS</option>
            </param>
            <when value="answers">
                <param name="answers" type="data_collection" collection_type="list" format="txt" label="Reconstruction" help="A collection whose names end in 1A.txt, 1B.txt, 1C.txt, 2A.txt, 2B.txt, 3A.txt or 3B.txt. Any may be missing."/>
            </when>
            <when value="table">
                <param name="table" type="data" format="@TABLE@" label="Results" help="With the columns mutation_id and cluster_id, and if possible sample_id and ccf."/>
                <param argument="--tree" type="data" format="newick,txt" optional="true" label="Tree of the clusters (Newick)" help="Needed for the score of the tree."/>
                <expand macro="purities"/>
            </when>
            <when value="dpclust">
                <param name="clusters" type="data" format="txt" label="bestClusterInfo.txt"/>
                <param name="assignments" type="data" format="txt" label="bestConsensusAssignments.bed"/>
                <param name="likelihoods" type="data" format="txt" optional="true" label="mutationClusterLikelihoods.bed" help="Needed for the score of soft clusters."/>
                <expand macro="purities"/>
            </when>
            <when value="phylowgs">
                <param name="summary" type="data" format="json" label="summ.json"/>
                <param name="mutations" type="data" format="json" label="muts.json"/>
                <param name="assignments" type="data" format="zip" label="mutass.zip" help="Set its type to zip when you upload it, or Galaxy unpacks it."/>
            </when>
        </conditional>
    </inputs>
    <outputs>
        <data name="scores" format="tabular" label="Reconstruction scores (${on_string})"/>
        <expand macro="report" label="Reconstruction scores"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="truth" value="truth.tar" ftype="tar"/>
            <conditional name="prediction">
                <param name="kind" value="table"/>
                <param name="table" value="true_clusters.tsv" ftype="tabular"/>
                <repeat name="purities">
                    <param name="purity" value="0.7"/>
                </repeat>
            </conditional>
            <output name="scores">
                <assert_contents>
                    <!-- The true purity is 0.8, and 1A is 1 less the error. -->
                    <has_line line="1A&#9;purity&#9;0.9000"/>
                    <has_line line="2A&#9;clusters&#9;1.0000"/>
                </assert_contents>
            </output>
            <expand macro="has_figure" name="Trees"/>
        </test>
        <test expect_num_outputs="3">
            <param name="truth" value="truth.tar" ftype="tar"/>
            <conditional name="prediction">
                <param name="kind" value="dpclust"/>
                <param name="clusters" value="bestClusterInfo.txt"/>
                <param name="assignments" value="bestConsensusAssignments.bed"/>
                <param name="likelihoods" value="mutationClusterLikelihoods.bed"/>
            </conditional>
            <expand macro="has_match" name="scores" expression="(?s)1C\t[^\t]+\t1\.0000.*2B\t[^\t]+\t1\.0000"/>
        </test>
        <test expect_num_outputs="3">
            <param name="truth" value="truth.tar" ftype="tar"/>
            <conditional name="prediction">
                <param name="kind" value="phylowgs"/>
                <param name="summary" value="summ.json"/>
                <param name="mutations" value="muts.json"/>
                <param name="assignments" value="mutass.zip" ftype="zip"/>
            </conditional>
            <expand macro="has_match" name="scores" expression="(?s)1A\tpurity\t1\.0000.*3A\t[^\t]+\t1\.0000"/>
        </test>
    </tests>
    <help><![CDATA[
Compares a method's account of a tumour with the truth. Each score runs from 0 to 1, where 1 is perfect.

======  ====================================================
1A      The purity
1B      The number of clones
1C      The share of cells that each clone holds
2A, 2B  Which SNVs share a clone; 2B allows for doubt
3A, 3B  Which clone descends from which; 3B allows for doubt
cF      The share of SNVs that are clonal
======  ====================================================

**Example.** Run *Simulate read counts* and then *Reconstruct subclones*, and give the *Truth* and the *Reconstruction*
here. The figures show the true and predicted trees side by side.
    ]]></help>
    <expand macro="citations"/>
</tool>

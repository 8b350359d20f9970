<macros>
    <import>macros.xml</import>

    <xml name="cohorts">
        <conditional name="cohorts">
            <param name="source" type="select" label="Patients">
                <option value="tcga">A TCGA histology (built in)</option>
                <option value="counts">My own exome mutation counts</option>
            </param>
            <when value="tcga">
                <param argument="--cohort" type="select" multiple="true" optional="false" label="Histologies">
                    <option value="LAML">Acute myeloid leukaemia (LAML)</option>
                    <option value="ACC">Adrenocortical carcinoma (ACC)</option>
                    <option value="BLCA">Bladder (BLCA)</option>
                    <option value="BRCA">Breast (BRCA)</option>
                    <option value="CESC">Cervix (CESC)</option>
                    <option value="CHOL">Cholangiocarcinoma (CHOL)</option>
                    <option value="COAD">Colon (COAD)</option>
                    <option value="DLBC">Diffuse large B-cell lymphoma (DLBC)</option>
                    <option value="UCEC">Endometrium (UCEC)</option>
                    <option value="GBM">Glioblastoma (GBM)</option>
                    <option value="LGG">Glioma, lower grade (LGG)</option>
                    <option value="HNSC">Head and neck (HNSC)</option>
                    <option value="KICH">Kidney, chromophobe (KICH)</option>
                    <option value="KIRC">Kidney, clear cell (KIRC)</option>
                    <option value="KIRP">Kidney, papillary (KIRP)</option>
                    <option value="LIHC">Liver (LIHC)</option>
                    <option value="LUAD" selected="true">Lung adenocarcinoma (LUAD)</option>
                    <option value="LUSC">Lung squamous cell carcinoma (LUSC)</option>
                    <option value="SKCM">Melanoma, skin (SKCM)</option>
                    <option value="UVM">Melanoma, uveal (UVM)</option>
                    <option value="MESO">Mesothelioma (MESO)</option>
                    <option value="ESCA">Oesophagus (ESCA)</option>
                    <option value="OV">Ovary (OV)</option>
                    <option value="PAAD">Pancreas (PAAD)</option>
                    <option value="PCPG">Phaeochromocytoma and paraganglioma (PCPG)</option>
                    <option value="PRAD">Prostate (PRAD)</option>
                    <option value="READ">Rectum (READ)</option>
                    <option value="SARC">Sarcoma (SARC)</option>
                    <option value="STAD">Stomach (STAD)</option>
                    <option value="TGCT">Testis (TGCT)</option>
                    <option value="THYM">Thymoma (THYM)</option>
                    <option value="THCA">Thyroid (THCA)</option>
                    <option value="UCS">Uterine carcinosarcoma (UCS)</option>
                </param>
                <param name="joiner" type="boolean" truevalue="+" falsevalue="," label="Pool them into one cohort"/>
            </when>
            <when value="counts">
                <param argument="--counts" type="data" format="@TABLE@" label="Mutation counts" help="From 'Count TMB', or any table with a column 'mutations' or 'tmb' and a row for each patient."/>
                <expand macro="free_text" argument="--cohort" label="Cohorts of that table" help="Names from its 'cohort' column, with commas between."/>
            </when>
        </conditional>
    </xml>
    <xml name="count_options">
        <expand macro="free_text" argument="--count-column" label="Column of counts in your tables" help="Needed only if it has an unusual name."/>
        <param argument="--exome-mb" type="float" optional="true" min="1" max="4000" label="Size behind an exome count (Mb)" help="If left empty, the table's own or 35.6."/>
    </xml>
    <xml name="model">
        <section name="model" title="Advanced: the model">
            <param name="extra" argument="--lambda" type="float" value="1" min="0" max="100" label="Extra mutations that a panel records" help="The mean number, such as the drivers that panels target. 'Fit the TMB model' estimates it."/>
            <param argument="--c0" type="float" value="0.5" min="0" max="100" label="Noise that does not grow with the count" help="A standard deviation, in mutations."/>
            <param argument="--smooth" type="boolean" truevalue="--smooth" falsevalue="" label="Smooth the cohort" help="Useful when it has few patients."/>
            <expand macro="count_options"/>
        </section>
    </xml>
    <token name="@LINK_COUNTS@"><![CDATA[
#if $cohorts.source == 'counts'
    $link('counts.tsv', $cohorts.counts)
#end if
    ]]></token>
    <token name="@COHORTS_AND_MODEL@"><![CDATA[
#if $cohorts.source == 'tcga'
    --cohort '${str($cohorts.cohort).replace(",", str($cohorts.joiner))}'
#else
    --counts counts.tsv
    $option('--cohort', $cohorts.cohort)
#end if
--lambda $model.extra --c0 $model.c0 $model.smooth
$option('--count-column', $model.count_column)
$option('--exome-mb', $model.exome_mb)
    ]]></token>

    <xml name="panels" token_value="0.5, 1, 2, 4, WES" token_label="Panel sizes (Mb of coding sequence)">
        <param argument="--panel-mb" type="text" value="@VALUE@" optional="false" label="@LABEL@" help="With commas between. WES stands for the whole exome, read without noise.">
            <validator type="regex" message="Give sizes such as 0.8, 1.3, WES">^(?i: *([0-9.]+|WES) *(, *([0-9.]+|WES) *)*)$</validator>
        </param>
    </xml>
    <xml name="thresholds" token_value="6, 8, 10, 15, 20">
        <param argument="--threshold" type="text" value="@VALUE@" optional="false" label="Thresholds (mutations per Mb)" help="With commas between. top20 stands for the threshold that a cohort's top 20% reach.">
            <validator type="regex" message="Give thresholds such as 10, 15, top20">^ *(top)?[0-9.]+ *(, *(top)?[0-9.]+ *)*$</validator>
        </param>
    </xml>
    <xml name="threshold" token_label="Threshold (mutations per Mb)">
        <param argument="--threshold" type="text" value="10" optional="false" label="@LABEL@" help="top20 stands for the threshold that a cohort's top 20% reach.">
            <validator type="regex" message="Give one threshold, such as 10 or top20">^(top)?[0-9.]+$</validator>
        </param>
    </xml>

    <xml name="outcomes">
        <param argument="--outcomes" type="data" format="@TABLE@" label="Treated patients" help="A table with each patient's exome count ('mutations') and 'response' (CR, PR, SD, PD; or yes, no)."/>
        <expand macro="free_text" argument="--response-column" label="Column of responses" help="Needed only if it has an unusual name."/>
        <repeat name="labels" title="Other outcome" help="For values in that column beyond the usual ones.">
            <expand macro="required_text" name="outcome" label="Value in the table"/>
            <param name="meaning" type="select" label="Meaning">
                <option value="yes">Responded</option>
                <option value="no">Did not respond</option>
                <option value="missing">Unknown: leave the patient out</option>
            </param>
        </repeat>
    </xml>
    <token name="@OUTCOMES@"><![CDATA[
--outcomes outcomes.tsv
$option('--response-column', $fitted.response_column)
#for $label in $fitted.labels
    $option('--label', str($label.outcome) + '=' + str($label.meaning))
#end for
    ]]></token>

    <xml name="response">
        <conditional name="response">
            <param name="kind" type="select" label="How response to treatment rises with TMB">
                <option value="gamma">Smoothly (by default, as fitted to 34 lung cancer patients)</option>
                <option value="step">In one step</option>
                <yield name="option"/>
            </param>
            <when value="gamma">
                <param name="shape" type="float" value="1" min="0.01" max="1000" label="Shape of the gamma curve"/>
                <param name="rate" type="float" value="0.044" min="0.0001" max="1000" label="Rate of the gamma curve" help="0.044 was fitted on all exonic mutations. On non-synonymous ones, the same patients give 0.0676."/>
            </when>
            <when value="step">
                <param name="high" type="integer" value="80" min="0" max="100" label="Response above the step (%)"/>
                <param name="low" type="integer" value="20" min="0" max="100" label="Response below the step (%)"/>
                <param argument="--response-threshold" type="float" optional="true" min="0" max="10000" label="Place of the step (mutations per Mb)" help="If left empty, the assay's threshold."/>
            </when>
            <yield/>
        </conditional>
    </xml>
    <xml name="response_or_outcomes">
        <expand macro="response">
            <token name="option">
                <option value="fitted">As fitted to my own treated patients</option>
            </token>
            <when value="fitted">
                <expand macro="outcomes"/>
            </when>
        </expand>
    </xml>
    <token name="@RESPONSE@"><![CDATA[
#if $response.kind == 'gamma'
    --response gamma_${response.shape}_${response.rate}
#elif $response.kind == 'step'
    --response step_${response.high}_${response.low}
    $option('--response-threshold', $response.response_threshold)
#end if
    ]]></token>

    <xml name="trial">
        <expand macro="cohorts"/>
        <expand macro="panels"/>
        <expand macro="thresholds"/>
        <expand macro="response_or_outcomes"/>
        <section name="trial" title="The trial" expanded="true">
            <param argument="--control-rate" type="float" optional="true" min="0" max="1" label="Response rate to beat (0 to 1)" help="If left empty, the cohort's rate without selection."/>
            <param argument="--arms" type="select" label="Arms">
                <option value="2">Two, randomised one to one</option>
                <option value="1">One, against a known rate</option>
            </param>
            <param argument="--power" type="float" value="0.8" min="0.5" max="0.999" label="Power" help="The chance of a significant result."/>
            <param argument="--alpha" type="float" value="0.05" min="0.0001" max="0.5" label="Significance level" help="Two-sided."/>
        </section>
    </xml>
    <token name="@LINK_TRIAL@"><![CDATA[
@LINK_COUNTS@
#if $response.kind == 'fitted'
    $link('outcomes.tsv', $response.outcomes)
#end if
    ]]></token>
    <token name="@TRIAL@"><![CDATA[
@COHORTS_AND_MODEL@
--panel-mb '$panel_mb' --threshold '$threshold'
@RESPONSE@
#if $response.kind == 'fitted'
    #set $fitted = $response
    @OUTCOMES@
#end if
$option('--control-rate', $trial.control_rate)
--arms $trial.arms --power $trial.power --alpha $trial.alpha --seed $seed
    ]]></token>

    <token name="@CAVEAT@">This is a model for planning studies, not a diagnostic.</token>
    <xml name="tmb_citations">
        <citations>
            <citation type="bibtex">@article{golkaram2020,
    author = {Golkaram, Mahdi and Zhao, Chen and Kruglyak, Kristina and Zhang, Shile and Bilke, Sven},
    title = {The interplay between cancer type, panel size and tumor mutational burden threshold in patient selection for cancer immunotherapy},
    journal = {PLoS Computational Biology}, year = {2020}, volume = {16}, number = {11}, pages = {e1008332},
    doi = {10.1371/journal.pcbi.1008332}}</citation>
        </citations>
    </xml>
</macros>

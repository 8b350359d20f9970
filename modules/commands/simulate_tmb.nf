// Predict a grid of cohorts, panels and thresholds, and report on it.
process SIMULATE_TMB {
    tag "${meta.tag}"
    label 'small'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    path 'out/*', optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    ${meta.prelude}
    pipeline_step.py attempt --origins ${meta.origins} -- \\
        simulate_tmb.py predict ${meta.arguments} --output out/predictions.tsv
    test -e fault.txt || pipeline_step.py attempt --origins ${meta.origins} -- \\
        simulate_tmb.py report ${meta.arguments} --output out/report.html
    """
}

// Score one prediction.
process SCORE {
    tag "${meta.tag}"
    label 'medium'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    tuple val(meta), path('out/report.html'), path('scores.json'), optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    ${meta.prelude}
    pipeline_step.py attempt --origins ${meta.origins} -- \\
        score.py ${meta.arguments} --report out/report.html --json > scores.json
    """
}

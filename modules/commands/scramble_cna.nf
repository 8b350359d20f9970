// Make one cell of the grid of copy-number errors; the row names its output.
process SCRAMBLE_CNA {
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
        scramble_cna.py ${meta.arguments}
    """
}

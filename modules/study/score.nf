// Score one method's answers for one set of calls.
process STUDY_SCORE {
    tag "${meta.id}"
    label 'medium'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path(needs, stageAs: 'needs/*')
    val versions

    output:
    tuple val("${meta.id}"), path("out/${meta.id}")

    script:
    """
    ${meta.prelude}
    study_score.py --task task.json --files files --needs needs --outdir out
    """
}

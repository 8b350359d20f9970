// Run one method on one set of calls and one copy-number input.
process STUDY_RECONSTRUCT {
    tag "${meta.id}"
    label 'large'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path(needs, stageAs: 'needs/*')
    val versions

    output:
    tuple val("${meta.id}"), path("out/${meta.id}")

    script:
    """
    ${meta.prelude}
    study_reconstruct.py --task task.json --files files --needs needs --outdir out
    """
}

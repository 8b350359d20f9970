// Run one SNV or copy-number caller on one tumour at one depth.
process STUDY_CALL {
    tag "${meta.id}"
    label 'large'
    label 'threaded'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path(needs, stageAs: 'needs/*')
    val versions

    output:
    tuple val("${meta.id}"), path("out/${meta.id}")

    script:
    """
    ${meta.prelude}
    study_call.py --task task.json --files files --needs needs --outdir out --threads ${task.cpus}
    """
}

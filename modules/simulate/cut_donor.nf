// Check a donor's files, read or call its germline, and cut its BAM into shards.
process CUT_DONOR {
    tag "${meta.tag}"
    label 'large'
    label 'threaded'

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path('reference.fa'), path('reference.fa.fai'), path('reference.fa.gzi')
    val versions

    output:
    tuple val(meta), path('{cut,germline,phasing,survey,reference.fa.???,*.reads,tasks.json}', includeInputs: true), optional: true, emit: parcels
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    ${meta.prelude}
    pipeline_step.py cut --origins ${meta.origins} ${meta.arguments} --threads ${task.cpus}
    """
}

// Split a donor by contig and haplotype.
process PHASE_SPLIT {
    tag "${meta.tag}"
    label 'large'
    label 'threaded'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    tuple val(meta), path('out/*'), path('haplotypes.json'), optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    ${meta.prelude}
    pipeline_step.py attempt --origins ${meta.origins} -- \\
        phase_split.py ${meta.arguments} --outdir out --threads ${task.cpus}
    pipeline_step.py list-haplotypes out > haplotypes.json
    """
}

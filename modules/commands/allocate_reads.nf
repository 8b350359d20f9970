// Deal one haplotype's reads to the nodes of a design.
process ALLOCATE_READS {
    tag "${meta.tag}"
    label 'medium'
    label 'threaded'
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
        allocate_reads.py ${meta.arguments} --outdir out --threads ${task.cpus}
    """
}

// Find each fragment's haplotype and family, in some of a donor's shards.
process LABEL_SHARDS {
    tag "${meta.tag}"
    label 'medium'

    input:
    tuple val(meta), path('reference.fa'), path(parcels)
    val versions

    output:
    tuple val(meta), path('*.parts'), optional: true, emit: parcels
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py label ${meta.shards}
    """
}

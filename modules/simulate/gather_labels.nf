// Label the fragments that span shards.
process GATHER_LABELS {
    tag "${meta.tag}"
    label 'large'

    input:
    tuple val(meta), path(parcels)
    val versions

    output:
    tuple val(meta), path('{donor,*.labels,strays}'), optional: true, emit: parcels
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py gather
    """
}

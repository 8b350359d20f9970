// Write some shards of every sample, and recount them.
process WRITE_SHARDS {
    tag "${meta.tag}"
    label 'medium'

    input:
    tuple val(meta), path(parcels)
    val versions

    output:
    tuple val(meta), path('*.{pieces,counts}')

    script:
    """
    pipeline_step.py write ${meta.shards}
    """
}

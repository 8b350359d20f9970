// Edit the fragments that meet a variant or a junction, in some shards.
process EDIT_SHARDS {
    tag "${meta.tag}"
    label 'medium'

    input:
    tuple val(meta), path('reference.fa'), path(parcels)
    val versions

    output:
    tuple val(meta), path('*.{edits,outbox}')

    script:
    """
    pipeline_step.py edit ${meta.shards}
    """
}

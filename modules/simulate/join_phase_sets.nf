// Join the phase sets that a donor's fragments link.
process JOIN_PHASE_SETS {
    tag "${meta.tag}"
    label 'large'

    input:
    tuple val(meta), path(parcels)
    val versions

    output:
    tuple val(meta), path('germline')

    script:
    """
    pipeline_step.py join-sets
    """
}

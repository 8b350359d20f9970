// Read the alleles on the fragments that could join phase sets, in some of a donor's shards.
process SIGHT_ALLELES {
    tag "${meta.tag}"
    label 'medium'

    input:
    tuple val(meta), path('reference.fa'), path(parcels)
    val versions

    output:
    tuple val(meta), path('*.sightings'), optional: true, emit: parcels
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py sight ${meta.shards}
    """
}

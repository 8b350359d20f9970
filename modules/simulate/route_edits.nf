// Edit the fragments that span shards, send each record to its shard, and write the truth.
process ROUTE_EDITS {
    tag "${meta.tag}"
    label 'large'

    input:
    tuple val(meta), val(staged), path('reference.fa'), path(parcels)
    val versions

    output:
    tuple val(meta), path('{*.inbox,truth,recounters,expected,tasks.json}')

    script:
    """
    pipeline_step.py route --staged ${staged}
    """
}

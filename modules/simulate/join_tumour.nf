// Join the shards into BAMs, and judge their recount against the truth.
process JOIN_TUMOUR {
    tag "${meta.tag}"
    label 'large'
    label 'threaded'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(parcels)
    val versions

    output:
    path 'out/*', emit: results
    tuple val(meta), path('summary.json'), emit: summary

    script:
    """
    pipeline_step.py join ${meta.shards} --command ${meta.command} --threads ${task.cpus}
    """
}

// Write the cohort's page and table, and a sample sheet for nf-core/sarek.
process SUMMARISE_COHORT {
    label 'small'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    val meta
    val versions

    output:
    path 'out/*', emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    printf %s ${meta.results} > results.jsonl
    pipeline_step.py summarise-cohort results.jsonl ${meta.outdir}
    """
}

// Gather every prediction's scores in one table.
process TABULATE_SCORES {
    label 'small'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    val meta
    val versions

    output:
    path 'out/scores.tsv'

    script:
    """
    printf %s ${meta.results} > results.jsonl
    pipeline_step.py tabulate-scores results.jsonl
    """
}

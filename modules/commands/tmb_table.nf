// Run the `tmb` subcommand `meta.command`, for its table.
process TMB_TABLE {
    tag "${meta.tag}"
    label 'medium'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    path 'out/*', optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    def beside = [simulate: '--readings out/readings.tsv', fit: '--report out/report.html'].get(meta.command, '')
    """
    ${meta.prelude}
    pipeline_step.py attempt --origins ${meta.origins} -- \\
        simulate_tmb.py ${meta.command} ${meta.arguments} --output out/${meta.command}.tsv ${beside}
    """
}

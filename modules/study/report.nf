// Scale and analyse the scores, and write the report.
process STUDY_REPORT {
    label 'medium'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path(needs, stageAs: 'needs/*')
    val versions

    output:
    path 'out/*.{tsv,html}', emit: results
    stdout emit: summary

    script:
    """
    ${meta.prelude}
    study_report.py --task task.json --files files --needs needs
    mv report out
    cat out/summary.txt
    """
}

// A whole study in one task, which suits thousands of steps that take a second each.
// A study names its own files, so they are read in place; staging its folder makes a container mount it.
process STUDY_WHOLE {
    label 'large'
    label 'threaded'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }
    cache false
    stageInMode 'symlink'

    input:
    tuple val(meta), path('mounted')
    val versions

    output:
    path 'out/*', optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py attempt -- study.py --study ${meta.path} --outdir out --threads ${task.cpus}
    rm -rf out/steps/files
    """
}

// Check a study, and list its tasks.
// A study names its own files, so they are read in place; staging its folder makes a container mount it.
process STUDY_PLAN {
    label 'small'
    cache false
    stageInMode 'symlink'
    scratch false

    input:
    tuple val(meta), path('mounted')
    val versions

    output:
    path 'plan', optional: true, emit: plan
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py attempt -- study_plan.py --study ${meta.path} --outdir plan
    """
}

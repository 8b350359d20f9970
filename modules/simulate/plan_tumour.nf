// Grow a tumour, and check its depth budget.
process PLAN_TUMOUR {
    tag "${meta.tag}"
    label 'large'

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*'), path('reference.fa'), path(parcels)
    val versions

    output:
    tuple val(meta), path('{plan,job,tasks.json}'), optional: true, emit: parcels
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    pipeline_step.py plan --origins ${meta.origins} ${meta.arguments}
    """
}

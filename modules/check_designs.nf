// Find the faults that need no donor, in all the sheet's designs.
process CHECK_DESIGNS {
    label 'small'

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    stdout

    script:
    """
    pipeline_step.py check-designs --origins ${meta.origins} ${meta.arguments}
    """
}

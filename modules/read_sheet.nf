// Read the sheet of the workflow `meta.id`, with the package's own table reader.
process READ_SHEET {
    label 'small'

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    stdout

    script:
    """
    pipeline_step.py read-sheet --origins ${meta.origins} ${meta.id} ${meta.arguments}
    """
}

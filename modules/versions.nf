// The versions that the tasks really run. It is never cached, so that a change is noticed.
process VERSIONS {
    label 'small'
    cache false

    output:
    stdout

    script:
    """
    pipeline_step.py versions
    """
}

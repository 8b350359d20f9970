// End the run with a failure. Unlike error() in a workflow, this lets the finished results be published.
process FAIL {
    executor 'local'
    errorStrategy 'finish'
    cache false

    input:
    val count

    exec:
    error("Mend the ${count == 1 ? 'fault' : 'faults'} listed above, then run again with -resume")
}

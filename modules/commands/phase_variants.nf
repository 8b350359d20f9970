// Phase a donor's variants.
process PHASE_VARIANTS {
    tag "${meta.tag}"
    label 'large'
    label 'threaded'
    publishDir Parameters.publishIn { "${params.outdir}/${meta.folder}" }

    input:
    tuple val(meta), path(files, stageAs: 'in?/*', arity: '0..*')
    val versions

    output:
    path 'out/*', optional: true, emit: results
    tuple val(meta), path('fault.txt'), optional: true, emit: notes

    script:
    """
    ${meta.prelude}
    pipeline_step.py attempt --origins ${meta.origins} -- \\
        phase_variants.py ${meta.arguments} --output out/phased.vcf.gz --threads ${task.cpus}
    """
}

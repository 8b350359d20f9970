// The paper's way: split a donor by haplotype, then deal each file's reads to the nodes of a tree.

include { ALLOCATE_READS } from '../modules/commands/allocate_reads'
include { PHASE_SPLIT } from '../modules/commands/phase_split'

def allocation(row, bam, haplotype) {
    def own = Staging.only(row, ['--design', '--regions', '--seed'])
    def folder = "${row.id}/nodes/${bam.baseName}".toString()
    def options = own.options + [['--haplotype', haplotype]]
    return Staging.staged(own + [folder: folder, options: options, inputs: own.inputs + [['--bam', bam]]])
}

workflow SPLIT {
    take:
    rows
    versions

    main:
    donors = rows.map { row ->
        def donor = Staging.only(row, ['--bam', '--vcf', '--reference', '--sample', '--seed'])
        Staging.staged(donor + [folder: "${row.id}/haplotypes".toString()])
    }
    PHASE_SPLIT(donors, versions)

    allocations = rows
        .map { row -> [row.id, row] }
        .join(PHASE_SPLIT.out.results.map { meta, files, listing -> [meta.id, files, Text.parseJson(listing.text)] })
        .flatMap { _id, row, files, haplotypes ->
            files.findAll { bam -> haplotypes[bam.name] }.collect { bam -> allocation(row, bam, haplotypes[bam.name]) }
        }
    ALLOCATE_READS(allocations, versions)
    notes = PHASE_SPLIT.out.notes.mix(ALLOCATE_READS.out.notes)

    emit:
    notes
}

// Tumours, scattered over their donors' shards.

include { EDIT_SHARDS } from '../modules/simulate/edit_shards'
include { JOIN_TUMOUR } from '../modules/simulate/join_tumour'
include { PLAN_TUMOUR } from '../modules/simulate/plan_tumour'
include { ROUTE_EDITS } from '../modules/simulate/route_edits'
include { SUMMARISE_COHORT } from '../modules/simulate/summarise_cohort'
include { WRITE_SHARDS } from '../modules/simulate/write_shards'
include { PREPARE_DONORS } from './prepare_donors'
include { extended; gathered; genome; ofKinds; ofShards; pick; readsOf; shardTask; sharing } from './parcels'

def donorFlags() {
    return ['--bam', '--vcf', '--reference', '--sample']
}

def pathOf(row, flag) {
    return row.inputs.find { pair -> pair[0] == flag }.last()
}

// The same for all the rows of one donor, however they spell its paths.
def donorKey(row) {
    def own = Staging.only(row, donorFlags())
    def files = own.inputs.collect { flag, path -> [flag, UserFiles.real(path).toUriString()] }
    return (own.options + files).toString().md5()
}

def donorInput(row) {
    def reference = pathOf(row, '--reference')
    def shards = params.shards ? [['--shards', params.shards.toString()]] : []
    def own = Staging.only(row, donorFlags() - '--reference')
    def name = pathOf(row, '--bam').name
    def donor = own + [id: "donor ${name}".toString(), folder: name, options: own.options + shards]
    def (meta, files) = Staging.staged(donor, ['reference.fa': reference.toUriString()])
    def indexes = ['fai', 'gzi'].collect { ending ->
        UserFiles.indexesOf(reference)
            .findAll { index -> index.extension == ending }
            .collect { index -> UserFiles.stageable(index) }
    }
    def identity = [key: donorKey(row), reference: UserFiles.fingerprint(reference)]
    return [meta + identity, files, UserFiles.stageable(reference)] + indexes
}

def tumourInput(row, held) {
    def flags = (row.options + row.inputs).collect { pair -> pair[0] } - donorFlags()
    def origins = ['reference.fa': pathOf(row, '--reference').toUriString()] + ['0.reads', 'whole.reads'].collectEntries { name -> [name, pathOf(row, '--bam').toUriString()] }
    def (meta, files) = Staging.staged(Staging.only(row, flags), origins)
    def paths = row.inputs.collect { flag, path -> [flag, path.toUriString()] }
    def command = ['clonesmith', 'simulate'] + Staging.words(row.options + paths)
    return [meta + [key: row.id, command: Text.quote(Text.toJson(command))], held + [own: files]]
}

def editing(meta, held) {
    return sharing(held).tasks.collect { shards ->
        [shardTask(meta, shards), held.reference, toEdit(held) + readsOf(held, shards) + ofShards(held, shards, ['labels'])]
    }
}

def routing(meta, held) {
    return [meta, sharing(held).staged, held.reference, toEdit(held) + ofKinds(held, ['outbox'])]
}

def writing(meta, held) {
    return sharing(held).tasks.collect { shards -> [shardTask(meta, shards), toWrite(held, shards)] }
}

def joining(meta, held) {
    def written = pick(held, ['expected', 'truth']) + ofKinds(held, ['pieces', 'counts'])
    def left = sharing(held).left
    return [meta + [shards: left.join(' ')], written + toWrite(held, left)]
}

def toEdit(held) {
    return genome(held) + pick(held, ['job', 'plan'])
}

def toWrite(held, shards) {
    return pick(held, ['job', 'plan', 'recounters']) + readsOf(held, shards) + ofShards(held, shards, ['labels', 'edits', 'inbox'])
}

workflow SIMULATE {
    take:
    rows
    sheet_faults
    versions

    main:
    sheet_faults.subscribe { fault -> log.warn("${fault}. No tumour will be made; the other rows are being checked.") }
    PREPARE_DONORS(rows.unique { row -> donorKey(row) }.map { row -> donorInput(row) }, versions)

    tumours = rows
        .map { row -> [donorKey(row), row] }
        .combine(PREPARE_DONORS.out.prepared.map { meta, held -> [meta.key, held] }, by: 0)
        .map { _key, row, held -> tumourInput(row, held) }
    PLAN_TUMOUR(tumours.map { meta, held -> [meta, held.own, held.reference, genome(held) + [held.donor]] }, versions)

    // No read is edited until every row is known to be sound.
    refusals = PREPARE_DONORS.out.notes.mix(PLAN_TUMOUR.out.notes)
    planned = extended(tumours, PLAN_TUMOUR.out.parcels)
        .combine(refusals.mix(sheet_faults).count())
        .filter { _meta, _held, refused -> !refused }
        .map { meta, held, _refused -> [meta, held] }

    edited = gathered(planned, EDIT_SHARDS(planned.flatMap { meta, held -> editing(meta, held) }, versions))
    routed = extended(edited, ROUTE_EDITS(edited.map { meta, held -> routing(meta, held) }, versions))
    written = gathered(routed, WRITE_SHARDS(routed.flatMap { meta, held -> writing(meta, held) }, versions))
    JOIN_TUMOUR(written.map { meta, held -> joining(meta, held) }, versions)

    cohort = JOIN_TUMOUR.out.summary.toList().filter { summaries -> summaries }.map { summaries ->
        def outdir = Text.quote(Parameters.outdir().toUriString())
        [id: 'verification', folder: '', results: Text.quotedResults(summaries), outdir: outdir]
    }
    SUMMARISE_COHORT(cohort, versions)
    notes = refusals.mix(SUMMARISE_COHORT.out.notes)

    emit:
    notes
}

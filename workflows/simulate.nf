// Tumours, scattered over their donors' shards.

include { EDIT_SHARDS } from '../modules/simulate/edit_shards'
include { JOIN_TUMOUR } from '../modules/simulate/join_tumour'
include { PLAN_TUMOUR } from '../modules/simulate/plan_tumour'
include { ROUTE_EDITS } from '../modules/simulate/route_edits'
include { SUMMARISE_COHORT } from '../modules/simulate/summarise_cohort'
include { WRITE_SHARDS } from '../modules/simulate/write_shards'
include { PREPARE_DONORS } from './prepare_donors'
include { extended; gathered; genome; ofKinds; ofShards; pick; shardTask; sharing } from './parcels'

def donorFlags() {
    return ['--bam', '--vcf', '--reference', '--sample']
}

def pathOf(row, flag) {
    return row.inputs.find { pair -> pair[0] == flag }.last()
}

// The same for all the rows of one donor, however they spell its paths.
def donorKey(row) {
    def own = Staging.only(row, donorFlags())
    return (own.options + own.inputs.collect { flag, path -> [flag, UserFiles.real(path).toUriString()] }).toString().md5()
}

def donorInput(row) {
    def reference = pathOf(row, '--reference')
    def shards = params.shards ? [['--shards', params.shards.toString()]] : []
    def own = Staging.only(row, donorFlags() - '--reference')
    def name = pathOf(row, '--bam').name
    def (meta, files) = Staging.staged(own + [id: "donor ${name}".toString(), folder: name, options: own.options + shards], ['reference.fa': reference.toUriString()])
    def indexes = ['fai', 'gzi'].collect { ending ->
        UserFiles.indexesOf(reference).findAll { index -> index.extension == ending }.collect { index -> UserFiles.stageable(index) }
    }
    return [meta + [key: donorKey(row), reference: UserFiles.fingerprint(reference)], files, UserFiles.stageable(reference)] + indexes
}

def tumourInput(row, held) {
    def flags = (row.options + row.inputs).collect { pair -> pair[0] } - donorFlags()
    def origins = ['reference.fa': '--reference', '0.reads': '--bam'].collectEntries { name, flag -> [name, pathOf(row, flag).toUriString()] }
    def (meta, files) = Staging.staged(Staging.only(row, flags), origins)
    def command = ['clonesmith', 'simulate'] + Staging.words(row.options + row.inputs.collect { flag, path -> [flag, path.toUriString()] })
    return [meta + [key: row.id, command: Text.quote(Text.toJson(command))], held + [own: files]]
}

def editing(meta, held) {
    return sharing(held).tasks.collect { shards ->
        [shardTask(meta, shards), held.reference, genome(held) + pick(held, ['job', 'plan']) + ofShards(held, shards, ['reads', 'labels'])]
    }
}

def toWrite(held, shards) {
    return pick(held, ['job', 'plan', 'recounters']) + ofShards(held, shards, ['reads', 'labels', 'edits', 'inbox'])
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
    ROUTE_EDITS(
        edited.map { meta, held ->
            [meta, sharing(held).staged, held.reference, genome(held) + pick(held, ['job', 'plan']) + ofKinds(held, ['outbox'])]
        },
        versions,
    )
    routed = extended(edited, ROUTE_EDITS.out)
    WRITE_SHARDS(
        routed.flatMap { meta, held -> sharing(held).tasks.collect { shards -> [shardTask(meta, shards), toWrite(held, shards)] } },
        versions,
    )
    JOIN_TUMOUR(
        gathered(routed, WRITE_SHARDS.out).map { meta, held ->
            [meta, toWrite(held, sharing(held).left) + pick(held, ['expected', 'truth']) + ofKinds(held, ['pieces', 'counts'])]
        },
        versions,
    )

    summaries = JOIN_TUMOUR.out.summary.map { meta, summary -> "[${Text.toJson(meta.id)}, ${summary.text.trim()}]".toString() }
    SUMMARISE_COHORT(
        summaries.toSortedList().filter { lines -> lines }.map { lines ->
            [id: 'verification', folder: '', results: Text.quote(lines.join('\n')), outdir: Text.quote(Parameters.outdir().toUriString())]
        },
        versions,
    )
    notes = refusals.mix(SUMMARISE_COHORT.out.notes)

    emit:
    notes
}

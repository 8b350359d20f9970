// Cut each donor into shards, join its phase sets, and label the shards.

include { CUT_DONOR } from '../modules/simulate/cut_donor'
include { GATHER_LABELS; GATHER_LABELS as GATHER_AGAIN } from '../modules/simulate/gather_labels'
include { JOIN_PHASE_SETS } from '../modules/simulate/join_phase_sets'
include { LABEL_SHARDS; LABEL_SHARDS as LABEL_AGAIN } from '../modules/simulate/label_shards'
include { SIGHT_ALLELES } from '../modules/simulate/sight_alleles'
include { extended; gathered; genome; ofKinds; pick; readsOf; shardTask; sharing } from './parcels'

def scattered(donors, names) {
    return donors.flatMap { meta, held ->
        sharing(held).tasks.collect { shards ->
            [shardTask(meta, shards), held.reference, genome(held) + pick(held, names) + readsOf(held, shards)]
        }
    }
}

def labelling(donors) {
    return scattered(donors, ['cut', 'strays'])
}

def gathering(donors) {
    return donors.map { meta, held -> [meta, pick(held, ['cut', 'germline', 'strays']) + ofKinds(held, ['parts'])] }
}

workflow PREPARE_DONORS {
    take:
    donors // [meta, files, the reference, its .fai, its .gzi]
    versions

    main:
    CUT_DONOR(donors, versions)
    cut = extended(donors.map { donor -> [donor[0], [reference: donor[2]]] }, CUT_DONOR.out.parcels)
        .filter { _meta, held -> held.cut } // a refused donor still passes on its FASTA's indexes

    unjoined = cut.filter { _meta, held -> held.survey }
    sighted = gathered(unjoined, SIGHT_ALLELES(scattered(unjoined, ['cut', 'survey']), versions).parcels)
    JOIN_PHASE_SETS(sighted.map { meta, held -> [meta, [held.phasing] + ofKinds(held, ['sightings'])] }, versions)
    phased = cut.filter { _meta, held -> !held.survey }.mix(extended(sighted, JOIN_PHASE_SETS.out))

    labelled = gathered(phased, LABEL_SHARDS(labelling(phased), versions).parcels)
    first = extended(labelled, GATHER_LABELS(gathering(labelled), versions).parcels)

    // Records that stray far from their fragment are known only now; a donor that has any is labelled again.
    straying = first.filter { _meta, held -> held.strays }
    relabelled = gathered(straying, LABEL_AGAIN(labelling(straying), versions).parcels)
    second = extended(relabelled, GATHER_AGAIN(gathering(relabelled), versions).parcels)
    prepared = first.filter { _meta, held -> !held.strays }.mix(second)
    notes = CUT_DONOR.out.notes
        .mix(SIGHT_ALLELES.out.notes, LABEL_SHARDS.out.notes, GATHER_LABELS.out.notes)
        .mix(LABEL_AGAIN.out.notes, GATHER_AGAIN.out.notes)

    emit:
    prepared
    notes
}

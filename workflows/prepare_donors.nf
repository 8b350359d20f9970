// Cut each donor into shards, and label them.

include { CUT_DONOR } from '../modules/simulate/cut_donor'
include { GATHER_LABELS; GATHER_LABELS as GATHER_AGAIN } from '../modules/simulate/gather_labels'
include { LABEL_SHARDS; LABEL_SHARDS as LABEL_AGAIN } from '../modules/simulate/label_shards'
include { extended; gathered; genome; ofKinds; ofShards; pick; shardTask; sharing } from './parcels'

def labelling(donors) {
    return donors.flatMap { meta, held ->
        sharing(held).tasks.collect { shards ->
            def parcels = genome(held) + pick(held, ['cut', 'strays']) + ofShards(held, shards, ['reads'])
            [shardTask(meta, shards), held.reference, parcels]
        }
    }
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

    labelled = gathered(cut, LABEL_SHARDS(labelling(cut), versions).parcels)
    first = extended(labelled, GATHER_LABELS(gathering(labelled), versions).parcels)

    // Records that stray far from their fragment are known only now; a donor that has any is labelled again.
    straying = first.filter { _meta, held -> held.strays }
    relabelled = gathered(straying, LABEL_AGAIN(labelling(straying), versions).parcels)
    second = extended(relabelled, GATHER_AGAIN(gathering(relabelled), versions).parcels)
    prepared = first.filter { _meta, held -> !held.strays }.mix(second)
    notes = CUT_DONOR.out.notes
        .mix(LABEL_SHARDS.out.notes, GATHER_LABELS.out.notes)
        .mix(LABEL_AGAIN.out.notes, GATHER_AGAIN.out.notes)

    emit:
    prepared
    notes
}

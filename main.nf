#!/usr/bin/env nextflow
// clonesmith's pipeline. `nextflow run . --help` lists its parameters; docs/nextflow.md is the guide.

include { FAIL } from './modules/fail'
include { VERSIONS } from './modules/versions'
include { COMMANDS } from './workflows/commands'
include { SCORE_PREDICTIONS } from './workflows/score'
include { SHEET } from './workflows/sheet'
include { SIMULATE } from './workflows/simulate'
include { SPLIT } from './workflows/split'
include { STUDY } from './workflows/study'

workflow {
    if (params.help.toString().toBoolean()) {
        log.info(Parameters.helpText())
    }
    else if (Parameters.faults(workflow.profile)) {
        error(Parameters.faults(workflow.profile).join('\n'))
    }
    else {
        RUN(Parameters.inputFile())
    }
}

workflow RUN {
    take:
    input_file

    main:
    // An input of every task, so that no other version's result comes from the cache.
    versions = VERSIONS().map { text -> new TreeMap(Text.parseJson(text)) }
    versions
        .map { found -> Text.toJson(found + [nextflow: nextflow.version.toString(), commit: workflow.commitId]) }
        .collectFile(name: 'versions.json', newLine: true, storeDir: Parameters.outdir().resolve('pipeline_info'), cache: false)

    // A task that refuses its input leaves a note and succeeds, so that all faults are reported together.
    if (params.workflow.startsWith('study')) {
        sheet_faults = channel.empty()
        notes = STUDY(input_file, versions)
    }
    else {
        sheet_faults = SHEET(input_file, versions).faults
        if (params.workflow == 'simulate') {
            notes = SIMULATE(SHEET.out.rows, sheet_faults, versions)
        }
        else if (params.workflow == 'split') {
            notes = SPLIT(SHEET.out.rows_if_sound, versions)
        }
        else if (params.workflow == 'score') {
            notes = SCORE_PREDICTIONS(SHEET.out.rows_if_sound, versions)
        }
        else {
            notes = COMMANDS(SHEET.out.rows_if_sound, versions)
        }
    }

    faults = sheet_faults
        .concat(notes.map { meta, note -> "${meta.id}: ${note.getText('UTF-8').trim()}".toString() })
        .unique()
        .collect()
    FAIL(
        faults.map { found ->
            log.error("Faults in ${params.input}:\n" + found.collect { fault -> "  ${fault}" }.join('\n'))
            found.size()
        }
    )
}

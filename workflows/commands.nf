// The workflows that run one command for each row of the sheet.

include { DEMO } from '../modules/commands/demo'
include { DESIGN_TUMOUR } from '../modules/commands/design_tumour'
include { MAKE_DONOR } from '../modules/commands/make_donor'
include { METRICS } from '../modules/commands/metrics'
include { PHASE_VARIANTS } from '../modules/commands/phase_variants'
include { PREPARE_DONOR } from '../modules/commands/prepare_donor'
include { RECONSTRUCT } from '../modules/commands/reconstruct'
include { SCORE_CALLS } from '../modules/commands/score_calls'
include { SCRAMBLE_CNA } from '../modules/commands/scramble_cna'
include { SIMULATE_TMB } from '../modules/commands/simulate_tmb'
include { SIMULATE_TUMOUR } from '../modules/commands/simulate_tumour'
include { SPIKE } from '../modules/commands/spike'
include { THIN_VCF } from '../modules/commands/thin_vcf'
include { TMB_TABLE } from '../modules/commands/tmb_table'
include { VERIFY_TUMOUR } from '../modules/commands/verify_tumour'

workflow COMMANDS {
    take:
    rows
    versions

    main:
    staged = rows.map { row -> Staging.staged(row) }
    if (params.workflow == 'demo') {
        ran = DEMO(staged, versions)
    }
    else if (params.workflow == 'design') {
        ran = DESIGN_TUMOUR(staged, versions)
    }
    else if (params.workflow == 'make-donor') {
        ran = MAKE_DONOR(staged, versions)
    }
    else if (params.workflow == 'metrics') {
        ran = METRICS(staged, versions)
    }
    else if (params.workflow == 'phase') {
        ran = PHASE_VARIANTS(staged, versions)
    }
    else if (params.workflow == 'prepare') {
        ran = PREPARE_DONOR(staged, versions)
    }
    else if (params.workflow == 'reconstruct') {
        ran = RECONSTRUCT(staged, versions)
    }
    else if (params.workflow == 'score-calls') {
        ran = SCORE_CALLS(staged, versions)
    }
    else if (params.workflow == 'scramble') {
        ran = SCRAMBLE_CNA(staged, versions)
    }
    else if (params.workflow == 'simulate-whole') {
        ran = SIMULATE_TUMOUR(staged, versions)
    }
    else if (params.workflow == 'spike') {
        ran = SPIKE(staged, versions)
    }
    else if (params.workflow == 'thin-vcf') {
        ran = THIN_VCF(staged, versions)
    }
    else if (params.workflow == 'tmb') {
        ran = SIMULATE_TMB(staged, versions)
    }
    else if (params.workflow.startsWith('tmb-')) {
        ran = TMB_TABLE(staged.map { meta, files -> [meta + [command: params.workflow - 'tmb-'], files] }, versions)
    }
    else if (params.workflow == 'verify') {
        ran = VERIFY_TUMOUR(staged, versions)
    }
    notes = ran.notes

    emit:
    notes
}

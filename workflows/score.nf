// Many predictions, one table.

include { SCORE } from '../modules/commands/score'
include { TABULATE_SCORES } from '../modules/tabulate_scores'

workflow SCORE_PREDICTIONS {
    take:
    rows
    versions

    main:
    SCORE(rows.map { row -> Staging.staged(row) }, versions)
    results = SCORE.out.results.map { meta, _report, scores -> [meta, scores] }.toList().filter { pairs -> pairs }
    TABULATE_SCORES(results.map { pairs -> [folder: '', results: Text.quotedResults(pairs)] }, versions)
    notes = SCORE.out.notes

    emit:
    notes
}

// Many predictions, one table.

include { SCORE } from '../modules/commands/score'
include { TABULATE_SCORES } from '../modules/tabulate_scores'

workflow SCORE_PREDICTIONS {
    take:
    rows
    versions

    main:
    SCORE(rows.map { row -> Staging.staged(row) }, versions)
    results = SCORE.out.results.map { meta, _report, scores -> "[${Text.toJson(meta.id)}, ${scores.text.trim()}]".toString() }
    TABULATE_SCORES(
        results.toSortedList().filter { lines -> lines }.map { lines -> [folder: '', results: Text.quote(lines.join('\n'))] },
        versions,
    )
    notes = SCORE.out.notes

    emit:
    notes
}

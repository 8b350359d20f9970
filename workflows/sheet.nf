// The sheet's sound rows, and the faults of the others.

include { CHECK_DESIGNS } from '../modules/check_designs'
include { READ_SHEET } from '../modules/read_sheet'

workflow SHEET {
    take:
    sheet
    versions

    main:
    read = READ_SHEET(channel.value(Staging.staged([id: params.workflow, options: [], inputs: [['', sheet]]])), versions)
        .map { text -> Text.parseJson(text) }
    read.filter { found -> found.ignored }.subscribe { found ->
        log.warn("${sheet.name}: these columns are not used: ${found.ignored.join(', ')}")
    }
    located = read.map { found -> Sheet.checkFiles(sheet, found) }
    designs = located.map { found -> Sheet.stagedDesigns(found.rows, params.workflow) }.filter { _meta, files -> files }
    checked = located
        .combine(CHECK_DESIGNS(designs, versions).ifEmpty('{}'))
        .map { found, text -> Sheet.conclude(found, Text.parseJson(text)) }
    rows = checked.flatMap { found -> found.rows }
    faults = checked.flatMap { found -> found.faults }
    rows_if_sound = checked.flatMap { found -> found.faults ? [] : found.rows }

    emit:
    rows
    faults
    rows_if_sound
}

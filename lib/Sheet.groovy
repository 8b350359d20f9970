// The sample sheet. The package reads it; only the engine can see the files that it names.
class Sheet {
    static fileFault(flag, path, outputs) {
        def column = flag.replaceFirst(/^--/, '').replace('-', '_') ?: 'input'
        if (!path.exists() && !(flag == '--aligner-index' && UserFiles.indexesOf(path))) {
            return "${column} ${path.toUriString()} does not exist; paths start at the sheet's folder"
        }
        def replaced = UserFiles.lineage(UserFiles.real(path)).find { place -> place in outputs }
        if (replaced) {
            return "${column} ${path.toUriString()} lies in ${replaced.parent.name}/${replaced.name}, where results go; choose another --outdir"
        }
        return null
    }

    static withFiles(sheet, row, outputs) {
        def faults = [] + row.faults
        def inputs = row.files.collect { flag, text ->
            try {
                def path = UserFiles.locate(sheet, text)
                faults << fileFault(flag, path, outputs)
                return [flag, path]
            }
            catch (Exception failure) {
                faults << "${text} cannot be reached: ${failure.message}"
                return null
            }
        }
        return [id: row.id, line: row.line, options: row.options, inputs: inputs.findAll(), faults: faults.findAll()]
    }

    static checkFiles(sheet, found) {
        def outputs = found.outputs.collect { name -> UserFiles.real(Parameters.outdir().resolve(name)) }.toSet()
        def own = [fileFault('sheet', sheet, outputs)].findAll()
        return [faults: found.faults + own, rows: own ? [] : found.rows.collect { row -> withFiles(sheet, row, outputs) }]
    }

    static designOf(row) {
        return row.inputs.find { flag, path -> flag == '--design' && path.isFile() }?.last()
    }

    // `split` grows the tumour once for each contig, so they must all draw the same places.
    static stagedDesigns(rows, workflow) {
        def inputs = rows.collect { row ->
            def fixed = workflow == 'split' && !row.inputs.any { pair -> pair[0] == '--regions' }
            [fixed ? '--fixed' : '--design', designOf(row)]
        }
        return Staging.staged([id: 'designs', options: [], inputs: inputs.findAll { pair -> pair[1] }.unique()])
    }

    static conclude(sheet, designFaults) {
        def rows = sheet.rows.collect { row ->
            row + [faults: row.faults + [designFaults[designOf(row)?.toUriString()]].findAll()]
        }
        def faults = sheet.faults + rows.collectMany { row ->
            row.faults.collect { fault -> "${row.id} (line ${row.line}): ${fault}".toString() }
        }
        def sound = sheet.faults ? [] : rows.findAll { row -> !row.faults }
        return [rows: sound.collect { row -> row.subMap('id', 'options', 'inputs') }, faults: faults.unique()]
    }
}

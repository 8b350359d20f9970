// A row of the sheet as the input of a process that stages its files as in1/NAME, in2/NAME, ...
class Staging {
    // The row with only some of its options and files.
    static only(row, flags) {
        return row + ['options', 'inputs'].collectEntries { kind -> [kind, row[kind].findAll { pair -> pair[0] in flags }] }
    }

    static words(pairs) {
        return pairs.collect { flag, value -> [flag, value].findAll { part -> part }.join('=') }
    }

    // The command that moves a task's staged file, counted from 1.
    static move(number, file, target) {
        return "mv ${Text.quote("in${number}/${file.name}")} ${Text.quote(target)}"
    }

    // [meta, files]. `meta.prelude` puts each index beside its file, and `meta.origins` tells the task the user's paths.
    static staged(row, origins = [:]) {
        def files = []
        def moves = []
        def marks = []
        def known = [:] + origins
        def inputs = row.inputs.collect { flag, path ->
            def folder = "in${files.size() + 1}"
            def name = path.exists() ? UserFiles.stageable(path).name : 'index'
            ([path].findAll { own -> own.exists() } + UserFiles.indexesOf(path)).each { part ->
                files << UserFiles.stageable(part)
                marks << UserFiles.fingerprint(part)
                if (part != path) {
                    moves << move(files.size(), files.last(), "${folder}/${name}.${part.extension}")
                }
            }
            known["${folder}/${name}".toString()] = path.toUriString()
            [flag, "${folder}/${name}"]
        }
        def meta = [
            id: row.id,
            tag: Text.plain(row.folder ?: row.id),
            folder: row.folder ?: row.id,
            prelude: moves.join('; '),
            origins: Text.quote(Text.toJson(known)),
            arguments: words(row.options + inputs).collect { word -> Text.quote(word) }.join(' '),
            fingerprint: marks.join().md5(),
        ]
        return [meta, files]
    }
}

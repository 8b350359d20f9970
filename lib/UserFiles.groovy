import nextflow.Global
import nextflow.Nextflow

// The user's files: finding them, noticing their changes, and staging them whatever their names.
class UserFiles {
    // A path as typed in a sheet, which starts at the sheet's folder.
    static locate(sheet, text) {
        if (text ==~ /[A-Za-z][A-Za-z0-9]*:\/\/.*/) {
            return Nextflow.file(text, glob: false)
        }
        def path = sheet.parent.resolve(text.startsWith('~/') ? System.getProperty('user.home') + text.substring(1) : text)
        // A link keeps its own name, since its indexes lie beside it.
        return path.isDirectory() ? real(path) : real(path.parent).resolve(path.name)
    }

    static real(path) {
        return path.scheme == 'file' && path.exists() ? path.toRealPath() : path.normalize()
    }

    // The path, and each folder above it.
    static lineage(path) {
        return path == null ? [] : [path] + lineage(path.parent)
    }

    // The indexes beside a file: htslib's and bwa's.
    static indexesOf(path) {
        return 'fai gzi bai csi crai tbi amb ann bwt pac sa'.tokenize()
            .collect { ending -> path.resolveSibling("${path.name}.${ending}".toString()) }
            .findAll { index -> index.exists() }
    }

    static filesIn(path) {
        if (path.isDirectory()) {
            return path.listFiles().sort().collectMany { part -> filesIn(part) }
        }
        return path.exists() ? [path] : []
    }

    // Nextflow's cache goes by size and date, and never looks inside a folder. This also reads the small files.
    static fingerprint(path) {
        def marks = filesIn(path).collect { part ->
            [part.toUriString(), part.size(), part.size() < 1_000_000 ? part.bytes.md5() : part.lastModified()]
        }
        return marks.toString().md5()
    }

    // Nextflow lets the shell expand these characters as it stages a file: x[1].bam would bring x1.bam.
    // Such a file is staged from a hard link in the work folder, or from a copy if that is on another disk.
    static stageable(path) {
        def expanded = /[$\[*?]/
        if (!(real(path).toString() + path.name).find(expanded)) {
            return path
        }
        def alias = Global.session.workDir.resolve("aliases/${fingerprint(path)}/${path.name.replaceAll(expanded, '_')}")
        if (!alias.exists()) {
            def partial = alias.resolveSibling("partial-${UUID.randomUUID()}")
            filesIn(path).each { part -> duplicate(real(part), partial.resolve(path.relativize(part).toString())) }
            partial.renameTo(alias)
        }
        return alias
    }

    static duplicate(source, target) {
        target.parent.mkdirs()
        try {
            source.mklink(target, hard: true)
        }
        catch (Exception _otherDisk) {
            source.copyTo(target)
        }
    }
}

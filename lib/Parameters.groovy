import groovy.json.JsonSlurper
import nextflow.Global
import nextflow.Nextflow

// The parameters: their help and their checks both come from nextflow_schema.json.
class Parameters {
    private static Map getParams() {
        return Global.session.params
    }

    static schema() {
        return new JsonSlurper().parseText(Global.session.baseDir.resolve('nextflow_schema.json').text)
    }

    static helpText() {
        def entries = schema()['properties'].collect { name, rule ->
            def lines = [rule.description + (rule['default'] ? " [default: ${rule['default']}]" : '')]
            lines += (rule['enum'] ?: []).collate(6).findAll().collect { choices -> choices.join(', ') }
            "  --${name.padRight(14)}" + lines.join('\n' + ' ' * 18)
        }
        def usage = 'nextflow run clonesmith [-profile NAME,...] [-resume] --input sheet.csv [parameters]'
        def profiles = 'Profiles: test; slurm, awsbatch, googlebatch; conda, apptainer, docker'
        return [schema().description, usage, entries.join('\n'), profiles].join('\n\n')
    }

    static inputFile() {
        return Nextflow.file(params.input.toString(), glob: false)
    }

    static outdir() {
        return Nextflow.file(params.outdir.toString(), glob: false)
    }

    // What a task leaves in out/ is published in the folder that `path` gives.
    static publishIn(Closure path) {
        def saveAs = { name -> name.startsWith('out/') ? name.substring('out/'.length()) : null }
        return [path: path, saveAs: saveAs, mode: params.publish_mode, overwrite: true, failOnError: true]
    }

    static valueFault(rule, value) {
        if (rule.type == 'integer') {
            def fits = value.toString() ==~ /\d{1,9}/ && value.toString().toInteger() in (rule.minimum..rule.maximum)
            return fits ? null : "give a whole number from ${rule.minimum} to ${rule.maximum}"
        }
        if (rule['enum']) {
            return value.toString() in rule['enum'] ? null : "choose from ${rule['enum'].join(', ')}"
        }
        if (rule.type == 'string' && value.toString() in ['true', '']) {
            return 'give it a value'
        }
        return rule.format && value instanceof Number ? 'Nextflow took it for a number, so put ./ before it' : null
    }

    static faults(profile) {
        def rules = schema()['properties']
        def profiles = profile.tokenize(',')
        def faults = (params.keySet() - rules.keySet()).collect { name -> "--${name} is not a parameter; see --help" }
        rules.each { name, rule ->
            def fault = params[name] == null ? null : valueFault(rule, params[name])
            if (fault) {
                faults << "--${name} is '${params[name]}'; ${fault}"
            }
        }
        if (!params.input) {
            faults << 'give --input, or try -profile test'
        }
        else if (!faults && !inputFile().isFile()) {
            faults << "--input ${params.input} is not a file"
        }
        if (!params.container && profiles.intersect(['apptainer', 'docker', 'awsbatch', 'googlebatch'])) {
            faults << 'this profile needs --container; docs/nextflow.md says how to build an image'
        }
        if (!params.queue && 'awsbatch' in profiles) {
            faults << 'the awsbatch profile needs --queue'
        }
        return faults
    }
}

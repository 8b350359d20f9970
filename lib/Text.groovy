import groovy.json.JsonOutput
import groovy.json.JsonSlurperClassic

// Text on its way into a script, or back from a task.
class Text {
    static quote(text) {
        return "'" + text.toString().replace("'", "'\\''") + "'"
    }

    // For a task's tag, which schedulers put in job names.
    static plain(text) {
        return text.toString().replaceAll(/[^A-Za-z0-9_.+-]/, '_')
    }

    static toJson(value) {
        return JsonOutput.toJson(value)
    }

    // From pairs of a meta and a JSON file, a line of JSON for each id, in an order that the cache can rely on.
    static quotedResults(pairs) {
        return quote(pairs.collect { meta, file -> "[${toJson(meta.id)}, ${file.text.trim()}]" }.sort().join('\n'))
    }

    static parseJson(text) {
        return new JsonSlurperClassic().parseText(text)
    }
}

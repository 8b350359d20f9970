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

    static parseJson(text) {
        return new JsonSlurperClassic().parseText(text)
    }
}

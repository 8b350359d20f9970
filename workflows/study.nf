// A study: the tasks that `clonesmith study` runs, each as soon as those that it needs are done.

include { STUDY_CALL } from '../modules/study/call'
include { STUDY_PLAN } from '../modules/study/plan'
include { STUDY_PREPARE } from '../modules/study/prepare'
include { STUDY_RECONSTRUCT } from '../modules/study/reconstruct'
include { STUDY_REPORT } from '../modules/study/report'
include { STUDY_SCORE } from '../modules/study/score'
include { STUDY_SIMULATE } from '../modules/study/simulate'
include { STUDY_UNION } from '../modules/study/union'
include { STUDY_WHOLE } from '../modules/study/whole'

// A task is known to the cache by its text and the user's own files, not by the plan that listed it.
def readTasks(plan) {
    def sources = plan.resolve('files').listFiles().collectEntries { link ->
        [link.name, [path: UserFiles.stageable(UserFiles.real(link)), mark: UserFiles.fingerprint(UserFiles.real(link))]]
    }
    return Text.parseJson(plan.resolve('plan.json').text).tasks.collect { listed ->
        def files = listed.files.collect { name -> sources[name].path }
        def moves = listed.files.withIndex().collect { name, index ->
            Staging.move(index + 1, files[index], "files/${name}")
        }
        def text = plan.resolve("tasks/${listed.id}.json").getText('UTF-8')
        def meta = [
            id: listed.id,
            folder: listed.step == 'report' ? '' : 'steps',
            prelude: (["printf %s ${Text.quote(text)} > task.json", 'mkdir -p files needs'] + moves).join('; '),
            fingerprint: listed.files.collect { name -> sources[name].mark }.join().md5(),
        ]
        listed + [meta: meta, files: files]
    }
}

// One step's tasks as [meta, files, needed folders]; `done` holds [id, folder] of the steps before it.
def ready(tasks, step, done) {
    def own = tasks.filter { listed -> listed.step == step }
    return own
        .flatMap { listed -> listed.needs.collect { need -> [need, groupKey(listed.id, listed.needs.size())] } }
        .combine(done, by: 0)
        .map { _need, key, folder -> [key, folder] }
        .groupTuple()
        .map { key, folders -> [key.toString(), folders.toSorted { folder -> folder.name }] }
        .mix(own.filter { listed -> !listed.needs }.map { listed -> [listed.id, []] })
        .join(own.map { listed -> [listed.id, listed] })
        .map { _id, folders, listed -> [listed.meta, listed.files, folders] }
}

workflow STUDY {
    take:
    study_file
    versions

    main:
    study = [id: study_file.name, folder: '', path: Text.quote(UserFiles.real(study_file.parent).resolve(study_file.name))]
    if (params.workflow == 'study-whole') {
        notes = STUDY_WHOLE(channel.value([study, study_file.parent]), versions).notes
    }
    else {
        notes = STUDY_PLAN(channel.value([study, study_file.parent]), versions).notes
        tasks = STUDY_PLAN.out.plan.flatMap { plan -> readTasks(plan) }
        done = STUDY_PREPARE(ready(tasks, 'prepare', channel.empty()), versions)
        done = done.mix(STUDY_SIMULATE(ready(tasks, 'simulate', done), versions))
        done = done.mix(STUDY_CALL(ready(tasks, 'call', done), versions))
        done = done.mix(STUDY_UNION(ready(tasks, 'union', done), versions))
        done = done.mix(STUDY_RECONSTRUCT(ready(tasks, 'reconstruct', done), versions))
        done = done.mix(STUDY_SCORE(ready(tasks, 'score', done), versions))
        STUDY_REPORT(ready(tasks, 'report', done), versions).summary.subscribe { text -> log.info(text.trim()) }
    }

    emit:
    notes
}

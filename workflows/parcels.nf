// The files that the steps of `simulate` hand on, kept in a map by name.

def byName(files) {
    return [files].flatten().collectEntries { path -> [path.name, path] }
}

def pick(held, names) {
    return names.findAll { name -> held.containsKey(name) }.collect { name -> held[name] }
}

def ofShards(held, shards, kinds) {
    return pick(held, shards.collectMany { shard -> kinds.collect { kind -> "${shard}.${kind}".toString() } })
}

def ofKinds(held, kinds) {
    return pick(held, held.keySet().findAll { name -> name.tokenize('.').last() in kinds }.sort())
}

// On a shared disk, every shard is read from the one BAM.
def readsOf(held, shards) {
    return pick(held, ['whole.reads']) + ofShards(held, shards, ['reads'])
}

// All that goes with the FASTA.
def genome(held) {
    return pick(held, ['reference.fa.fai', 'reference.fa.gzi', 'germline'])
}

// How the last step shared out the shards.
def sharing(held) {
    return Text.parseJson(held['tasks.json'].text)
}

def shardTask(meta, shards) {
    return [id: meta.id, key: meta.key, tag: "${meta.tag}:${shards.first()}".toString(), shards: shards.join(' ')]
}

// From [meta, held] before a scatter and [task, files] after it, [meta, held] as soon as its own tasks end.
def gathered(before, after) {
    def sizes = before.map { meta, held -> [meta.key, sharing(held).tasks.size() + 1] }
    return before
        .map { meta, _held -> [meta.key, []] }
        .mix(after.map { task, files -> [task.key, files] })
        .combine(sizes, by: 0)
        .map { key, files, size -> [groupKey(key, size), files] }
        .groupTuple()
        .map { key, files -> [key.toString(), byName(files)] }
        .join(before.map { meta, held -> [meta.key, meta, held] })
        .map { _key, made, meta, held -> [meta, held + made] }
}

// From [meta, held] before a step and [meta, files] after it, [meta, held] with the new files.
def extended(before, after) {
    return before
        .map { meta, held -> [meta.key, meta, held] }
        .join(after.map { meta, files -> [meta.key, files] })
        .map { _key, meta, held, files -> [meta, held + byName(files)] }
}

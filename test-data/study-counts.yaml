# A small counts-only study, which names no file.
tumours: [prostate, cll]
snvs: 300
depths: [16, 64]
cna_errors: [ploidy]
methods: [baseline]

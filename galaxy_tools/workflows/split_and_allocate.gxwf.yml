class: GalaxyWorkflow
label: Split and allocate
doc: >-
  The first two steps of the SMC-Het simulation. Splits a normal sample's reads by chromosome and haplotype,
  and deals each haplotype's reads to the clones of a design.
license: MIT
creator: [{class: Organization, name: clonesmith}]
inputs:
  Reads: {type: data, format: [bam], doc: A normal sample}
  Germline variants: {type: data, format: [vcf, vcf_bgzip], doc: Phased and of the same person}
  Reference genome: {type: data, format: [fasta], doc: The one that the reads are aligned to}
  Tumour design: {type: data, format: [yaml], doc: From 'Design a tumour'}
outputs:
  Reads by haplotype: {outputSource: Split/haplotypes}
  Reads by haplotype and clone: {outputSource: Allocate/reads}
  Shares: {outputSource: Allocate/proportions}
# Every field is given, since Galaxy greets a workflow that leaves one out with a page of warnings.
steps:
  Split:
    doc: A BAM for each chromosome and haplotype
    tool_id: clonesmith_phase_split
    tool_version: 0.1.0+galaxy0
    in: {bam: Reads, vcf: Germline variants, reference|fasta: Reference genome}
    state: {reference: {source: history}, sample: null, sex: null, seed: 1}
  Allocate:
    doc: For each of those, a BAM for each clone
    tool_id: clonesmith_allocate_reads
    tool_version: 0.1.0+galaxy0
    in: {bam: Split/haplotypes, among|design: Tumour design}
    state:
      among: {kind: design, haplotype: null, vcf: null, reference: {source: none}, sample: null, regions: null}
      seed: null

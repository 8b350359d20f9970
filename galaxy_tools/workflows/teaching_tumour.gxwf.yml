class: GalaxyWorkflow
label: Teaching tumour
doc: >-
  Needs no data. Makes a normal sample, turns it into a tumour of three clones and draws it.
  Then tries to recover the clones from read counts, and scores the attempt against the truth.
license: MIT
creator: [{class: Organization, name: clonesmith}]
inputs:
  Depth of the tumour:
    type: float
    default: 60
    doc: Up to 70. Try 15 to see the subclones blur together.
  Random seed:
    type: int
    default: 1
    doc: Another seed draws other mutations and other reads.
outputs:
  Simulated reads: {outputSource: Simulate reads/reads}
  Truth: {outputSource: Simulate reads/truth}
  True small variants: {outputSource: Simulate reads/somatic}
  Checks: {outputSource: Verify/checks}
  Pictures of the tumour: {outputSource: Verify/figures}
  Scores: {outputSource: Score/scores}
  Pictures of the reconstruction: {outputSource: Score/figures}
# Every field is given, since Galaxy greets a workflow that leaves one out with a page of warnings.
steps:
  Donor:
    doc: A synthetic normal sample
    tool_id: clonesmith_make_donor
    tool_version: 0.1.0+galaxy0
    state:
      reference: {source: none, genome_size: 500000}
      depth: 160
      sex: female
      seed: 1
      advanced: {regions: null, vcf: null, read_length: 150, insert_size: 400, duplicates: 0.03, haplotypes: false}
  Design:
    doc: A trunk at 80% purity, with two subclones
    tool_id: clonesmith_design
    tool_version: 0.1.0+galaxy0
    in: {depth: Depth of the tumour, seed: Random seed}
    state:
      normal_depth: 20
      tumour:
        kind: clones
        clones:
          - name: trunk
            parent: null
            percentage: 80
            events:
              - event: {type: snvs, count: 400, processes: [{signature: tobacco, weight: 1}, {signature: flat, weight: 1}]}
              - event: {type: gain, region: "chr1:1-100000", haplotype: 1}
              - event: {type: deletion, region: "chr1:150001-180000", haplotype: 2}
          - name: left
            parent: trunk
            percentage: 45
            events:
              - event: {type: snvs, count: 300, processes: [{signature: apobec, weight: 1}, {signature: flat, weight: 1}]}
          - name: right
            parent: trunk
            percentage: 18
            events:
              - event: {type: snvs, count: 200}
              - event: {type: loss, region: "chr2:1-80000", haplotype: 2}
  Simulate reads:
    doc: The tumour and its matched normal, as BAMs
    tool_id: clonesmith_simulate
    tool_version: 0.1.0+galaxy0
    in: {design: Design/design, bam: Donor/reads, vcf: Donor/germline, reference|fasta: Donor/fasta}
    state:
      reference: {source: history}
      regions: null
      depth_fraction: 1
      seed: null
      mutagenesis: {signatures: null, replication_timing: null, weights: null}
      read_format: bam
      advanced: {donor: null, sample: null, top_up: false, realign: {aligner: nearby}}
  Verify:
    doc: Recount the reads, and draw the tumour
    tool_id: clonesmith_verify
    tool_version: 0.1.0+galaxy0
    in: {reads: Simulate reads/reads, truth: Simulate reads/truth, reference|fasta: Donor/fasta}
    state: {reference: {source: history}}
  Simulate counts:
    doc: The same design as read counts, which is what a reconstruction reads
    tool_id: clonesmith_simulate_counts
    tool_version: 0.1.0+galaxy0
    in: {design: Design/design, reference|fasta: Donor/fasta}
    state:
      reference: {source: history}
      regions: null
      depth_fraction: 1
      seed: null
      mutagenesis: {signatures: null, replication_timing: null, weights: null}
    out:
      snps: {hide: true}
      somatic: {hide: true}
      clones: {hide: true}
      events: {hide: true}
      structural: {hide: true}
      copy_number: {hide: true}
      battenberg: {hide: true}
  Reconstruct:
    doc: Find the clones without looking at the truth
    tool_id: clonesmith_reconstruct
    tool_version: 0.1.0+galaxy0
    in: {counts: Simulate counts/counts}
  Score:
    doc: Compare the reconstruction with the truth
    tool_id: clonesmith_score
    tool_version: 0.1.0+galaxy0
    in: {truth: Simulate counts/truth, prediction|answers: Reconstruct/answers}
    state: {prediction: {kind: answers}}

class: GalaxyWorkflow
label: MAF to TMB decision table
doc: >-
  Counts the TMB of a cohort's exomes, and gives for each panel size and threshold the patients selected,
  their response rate, and how many a trial must screen and enrol. A planning model, not a diagnostic.
license: MIT
creator: [{class: Organization, name: clonesmith}]
inputs:
  Mutations: {type: data, format: [tabular, tsv, csv], doc: A MAF of the cohort's exomes}
  Panel sizes: {type: string, default: "0.5, 1, 2, WES", doc: In Mb of coding sequence}
  Thresholds: {type: string, default: "6, 10, 15", doc: In mutations per Mb}
outputs:
  TMB of each patient: {outputSource: Count/tmb}
  Decision table: {outputSource: Plan/plans}
  Figures: {outputSource: Draw/figures}
# Every field is given, since Galaxy greets a workflow that leaves one out with a page of warnings.
steps:
  Count:
    doc: Non-synonymous mutations per Mb
    tool_id: clonesmith_tmb_count
    tool_version: 0.1.0+galaxy0
    in: {variants|files: Mutations}
    state:
      variants: {kind: files, effects: nonsynonymous}
      panel: null
      coding: null
      threshold: 10
      paired: false
      advanced:
        samples: null
        megabases: null
        confidence: 0.95
        min_vaf: 0
        min_depth: 0
        max_population_af: 1
        keep_filtered: false
        snvs_only: false
        normal: null
  Plan:
    doc: Patients to screen and enrol
    tool_id: clonesmith_tmb_design
    tool_version: 0.1.0+galaxy0
    in: {cohorts|counts: Count/tmb, panel_mb: Panel sizes, threshold: Thresholds}
    state:
      cohorts: {source: counts, cohort: null}
      response: {kind: gamma, shape: 1, rate: 0.044}
      trial: {control_rate: null, arms: "2", power: 0.8, alpha: 0.05}
      seed: 1
      model: {extra: 1, c0: 0.5, smooth: false, count_column: null, exome_mb: null}
  Draw:
    doc: The same choices as figures
    tool_id: clonesmith_tmb_report
    tool_version: 0.1.0+galaxy0
    in: {cohorts|counts: Count/tmb, panel_mb: Panel sizes, threshold: Thresholds}
    state:
      cohorts: {source: counts, cohort: null}
      response: {kind: gamma, shape: 1, rate: 0.044}
      trial: {control_rate: null, arms: "2", power: 0.8, alpha: 0.05}
      seed: 1
      model: {extra: 1, c0: 0.5, smooth: false, count_column: null, exome_mb: null}
      pairs: null

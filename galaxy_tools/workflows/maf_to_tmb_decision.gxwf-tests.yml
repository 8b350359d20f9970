- doc: Three of the six patients have 356 mutations or more, so the exome selects half at 10 per Mb
  job:
    Mutations: {class: File, path: ../test-data/cohort.maf, filetype: tabular}
    Panel sizes: 1, WES
    Thresholds: 6, 10
  outputs:
    TMB of each patient:
      asserts: {has_n_lines: {n: 7}}
    Decision table:
      asserts: {has_text_matching: {expression: '\tWES\t10\t(\S+\t)?0\.5\t'}}

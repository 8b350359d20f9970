name: clonesmith
owner: clonesmith
description: Simulate subclonal tumours with full truth, score reconstructions, and model panel TMB
long_description: |
  clonesmith turns a normal BAM into a subclonal tumour whose truth is known, scores variant callers
  and subclonal reconstructions against it, and predicts what a gene panel's TMB means for a trial.
categories:
  - Variant Analysis
  - Sequence Analysis
type: unrestricted
exclude:
  - conda
  - local
  - workflows

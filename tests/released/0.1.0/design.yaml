# Three clones, for the donor in this folder.
seed: 1
depth: {tumour: 30, normal: 10}
clones:
  - name: trunk
    prevalence: 0.8
    events:
      - {type: snvs, count: 60}
      - {type: gain, region: "chr1:1-14000", haplotype: 1}
      - {type: indels, count: 10}
      - {type: deletion, region: "chrX:4001-7000", haplotype: 1}
  - name: left
    parent: trunk
    prevalence: 0.45
    events:
      - {type: snvs, count: 40}
      - {type: loss, region: chr2, haplotype: 2}
  - name: right
    parent: trunk
    prevalence: 0.25
    events:
      - {type: snvs, count: 30}

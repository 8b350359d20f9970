seed: 1
depth: {tumour: 30, normal: 0}
clones:
  - name: trunk
    prevalence: 0.8
    events:
      - {type: snvs, count: 30}
      - {type: gain, region: "chr1:1-2000", haplotype: 1}
  - name: sub
    parent: trunk
    prevalence: 0.3
    events:
      - {type: snvs, count: 20}

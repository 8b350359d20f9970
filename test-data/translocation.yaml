# Two clones, with junctions that carry reads from one end of the donor in this folder to the other.
seed: 2
depth: {tumour: 24, normal: 10}
clones:
  - name: trunk
    prevalence: 0.9
    events:
      - {type: snvs, count: 50}
      - {type: translocation, positions: ["chr1:3000", "chrX:9000"], haplotypes: [1, 2]}
      - {type: indels, count: 10}
  - name: branch
    parent: trunk
    prevalence: 0.4
    events:
      - {type: snvs, count: 30}
      - {type: inversion, region: "chr2:3001-17000", haplotype: 1}

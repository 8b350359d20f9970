# A tumour of three clones. Edit this file and run the demo again: it keeps your changes.
# The demo's donor is female, at 200x, with chr1 (450 kb), chr2 (350 kb) and chrX (200 kb).
seed: 1
depth: {tumour: 90, normal: 25}

clones:
  # The founder. Its prevalence, the share of all cells that descend from it, is the purity.
  - name: trunk
    prevalence: 0.8
    events: # in the order in which they happened
      - {type: snvs, count: 700, signatures: {cpg: 0.2, tobacco: 0.5, flat: 0.3}}
      # The SNVs above that lie on this copy are doubled with it; those below are not.
      - {type: gain, region: "chr1:1-200000", haplotype: 1}
      - {type: snvs, count: 300, signatures: {tobacco: 0.5, flat: 0.5}}
      - {type: indels, count: 100}
      # Unlike a loss, a deletion leaves a junction, with split reads and stretched pairs.
      - {type: deletion, region: "chr1:300001-350000", haplotype: 2}

  # Two subclones side by side. Together they cannot outgrow their parent.
  - name: left
    parent: trunk
    prevalence: 0.4
    events:
      - {type: snvs, count: 600, signatures: {apobec: 0.7, flat: 0.3}}
      - {type: loss, region: "chr2:1-175000", haplotype: 2}
      - {type: duplication, region: "chrX:25001-85000", haplotype: 1}
      - {type: inversion, region: "chr2:225001-250000"} # a haplotype left out is drawn

  - name: right
    parent: trunk
    prevalence: 0.15
    events:
      - {type: snvs, count: 400, signatures: {cpg: 0.3, flat: 0.7}}
      - {type: translocation, positions: ["chr2:300000", "chrX:150000"], haplotypes: [1, 2]}

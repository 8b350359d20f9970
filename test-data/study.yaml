# A small read-level study on the donor in this folder.
donor: {bam: donor.bam, vcf: germline.vcf.gz}
reference: ref.fa
regions: region.bed
tumours:
  - {name: three-clones, design: design.yaml}
depths: [15, 30]
normal_depth: 12
snv_callers: [perfect, baseline]
cna_callers: [baseline]
methods: [baseline]

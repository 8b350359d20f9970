- doc: Six haplotypes, each dealt to two clones and the normal cells
  job:
    Reads: {class: File, path: ../test-data/donor.bam, filetype: bam}
    Germline variants: {class: File, path: ../test-data/germline.vcf, filetype: vcf}
    Reference genome: {class: File, path: ../test-data/ref.fa, filetype: fasta}
    Tumour design: {class: File, path: ../test-data/design.yaml, filetype: yaml}
  outputs:
    Reads by haplotype and clone:
      element_tests:
        chr2.hap1:
          element_tests:
            trunk:
              asserts: {has_size: {min: 5000}}
    Shares:
      element_tests:
        chr1.hap1:
          asserts: {has_text: {text: "chr1\t1\t2000\t1\ttrunk\t0.5\t2\t1.8"}}

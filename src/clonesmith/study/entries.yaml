# Ready entries. `answer` and `options` are as in a study file. `inputs` names a writer in native_inputs.py,
# `reads` marks a copy-number caller that needs BAMs, and `one_sample` a tool that takes no more.
snv_callers:
  mutect2:
    command: |
      gatk Mutect2 -R input/reference.fa -I input/normal.bam -normal "$NORMAL_NAME" \
        $(printf -- '-I input/%s.bam ' $TUMOURS) ${REGIONS:+-L "$REGIONS"} \
        --native-pair-hmm-threads "$THREADS" -O output/unfiltered.vcf $OPTIONS
      gatk FilterMutectCalls -R input/reference.fa -V output/unfiltered.vcf -O output/calls.vcf
  freebayes:
    options: --min-alternate-fraction 0.02 --min-alternate-count 3
    command: |
      # The samples keep the donor's read-group IDs, and freebayes refuses one ID in two samples.
      for sample in normal $TUMOURS; do
        samtools addreplacerg -w -r "ID:$sample" -r "SM:$sample" -o "$sample.bam" "input/$sample.bam"
        samtools index "$sample.bam"
      done
      freebayes -f input/reference.fa --pooled-discrete --pooled-continuous ${REGIONS:+-t "$REGIONS"} \
        $OPTIONS normal.bam $(printf '%s.bam ' $TUMOURS) > joint.vcf
      # Somatic is an allele that a well-covered normal lacks.
      bcftools view -s "normal$(printf ',%s' $TUMOURS)" -Ou -o ordered.bcf joint.vcf
      bcftools norm --force -m- -Ou -o split.bcf ordered.bcf
      bcftools view -i 'FORMAT/AO[0:0] = 0 && FORMAT/DP[0] >= 8' -o output/calls.vcf split.bcf
  strelka:
    one_sample: true
    answer: somatic.snvs.vcf.gz
    command: |
      configureStrelkaSomaticWorkflow.py --normalBam input/normal.bam --tumorBam "input/$TUMOURS.bam" \
        --referenceFasta input/reference.fa --runDir strelka $OPTIONS
      strelka/runWorkflow.py -m local -j "$THREADS"
      cp strelka/results/variants/somatic.snvs.vcf.gz output/
  somaticsniper:
    one_sample: true
    command: |
      bam-somaticsniper -F vcf -f input/reference.fa $OPTIONS "input/$TUMOURS.bam" input/normal.bam output/calls.vcf

cna_callers:
  battenberg:
    reads: true
    command: |
      Rscript "${BATTENBERG:?set BATTENBERG to your battenberg_wgs.R}" -t tumour -n normal \
        --tb "$PWD/input/tumour.bam" --nb "$PWD/input/normal.bam" --sex Female --cpu "$THREADS" \
        -o "$PWD/output" $OPTIONS
      # Later versions renamed the table.
      cp output/tumour_subclones.txt output/segments.txt || cp output/tumour_copynumber.txt output/segments.txt

methods:
  pyclone-vi:
    options: -c 10 -d binomial -r 1
    answer: results.tsv
    command: |
      pyclone-vi fit -i input/counts.tsv -o fit.h5 --seed "$SEED" $OPTIONS
      pyclone-vi write-results-file -i fit.h5 -o output/results.tsv
  phyclone:
    options: -n 1000
    answer: results.tsv
    command: |
      pyclone-vi fit -i input/counts.tsv -o fit.h5 -c 10 -d binomial -r 1 --seed "$SEED"
      pyclone-vi write-results-file -i fit.h5 -o clusters.tsv
      phyclone run -i input/counts.tsv -c clusters.tsv -o trace.h5 --seed "$SEED" $OPTIONS
      phyclone map -i trace.h5 -t output/results.nwk -o output/results.tsv
  dpclust:
    one_sample: true  # with more, DPClust 2.2.8 itself fails on R 4.4
    inputs: dpclust
    answer: "**/*bestClusterInfo.txt"
    command: |
      R --vanilla --slave -q -f "${DPCLUST:?set DPCLUST to your dpclust_pipeline.R}" --args -r 1 \
        -d "$PWD/input/" -o "$PWD/output" -i "$PWD/input/dpclust.txt" --seed "$SEED" $OPTIONS
  phylowgs:
    one_sample: true
    inputs: phylowgs
    options: -B 1000 -s 2500
    answer: summ.json.gz
    command: |
      python2 "${PHYLOWGS:?set PHYLOWGS to your PhyloWGS folder}/evolve.py" -r "$SEED" $OPTIONS \
        input/ssm_data.txt input/cnv_data.txt
      python2 "$PHYLOWGS/write_results.py" --include-ssm-names study trees.zip \
        output/summ.json.gz output/muts.json.gz output/mutass.zip

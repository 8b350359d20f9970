#!/bin/sh
# Makes the files in this folder again, except for design.yaml and the .loc files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

cp "$here/design.yaml" .
clonesmith make-donor --outdir . --genome-size 12000 --depth 70 --seed 1
clonesmith simulate --design design.yaml --bam donor.bam --vcf germline.vcf.gz --reference ref.fa --outdir out
cp donor.bam ref.fa out/tumour.bam "$here"
cp out/truth/battenberg.tumour.txt "$here/battenberg.tsv"
gzip -dc germline.vcf.gz > "$here/germline.vcf"
sed -i '/"command"/d' out/truth/run.json
tar -cf "$here/truth.tar" --owner=0 --group=0 -C out truth

cd "$here"
bwa index -p bwa_index ref.fa
# A caller that finds the first ten SNVs, and a method that puts every SNV in its true clone.
gzip -dc "$work/out/truth/somatic.vcf.gz" | awk '/^#/ || ++n <= 10' > calls.vcf
gzip -dc "$work/out/truth/somatic.vcf.gz" | awk -v OFS='\t' '
    BEGIN { print "mutation_id", "cluster_id", "ccf" }
    !/^#/ { print $1 ":" $2, ($8 ~ /trunk/ ? 1 OFS 1 : 2 OFS 0.375) }' > true_clusters.tsv
# A caller that needs four reads.
gzip -dc "$work/out/truth/somatic.vcf.gz" | awk -F '[\t,]' '/^#/ || $NF >= 4' > supported_calls.vcf
# Two plain clusters of SNVs at 200x.
awk -v OFS='\t' 'BEGIN {
    print "mutation_id", "sample_id", "ref_counts", "alt_counts", "major_cn", "minor_cn", "normal_cn", "tumour_content"
    for (n = 0; n < 60; n++) { alt = (n < 35 ? 76 : 26) + n % 9; print "m" n, "tumour", 200 - alt, alt, 1, 1, 2, 0.8 } }' > counts.tsv
# Patient Pn has 100 n missense mutations.
awk -v OFS='\t' 'BEGIN {
    print "Tumor_Sample_Barcode", "Chromosome", "Start_Position", "Variant_Classification"
    for (p = 1; p <= 6; p++) for (n = 1; n <= 100 * p; n++) print "P" p, 1, n, "Missense_Mutation" }' > cohort.maf
awk -v OFS='\t' 'BEGIN {
    print "mutations", "response"
    for (n = 1; n <= 20; n++) print 50 * n, (n > 12 ? "it\047s $(gone)" : n % 4 ? "PD" : "PR") }' > outcomes.tsv
# Three mutations in two samples, and one deletion as a caller reports it.
printf 'mutation\tR1\tR2\nm1\t0.4\t0.4\nm2\t0.2\t0\nm3\t0.1\t0.3\n' > frequencies.tsv
{ grep '^##[fc]' calls.vcf; printf '#CHROM POS ID REF ALT QUAL FILTER INFO\nchr2 1000 d N <DEL> . PASS SVTYPE=DEL;END=1500\n' | tr ' ' '\t'; } > junctions.vcf
python method_results.py

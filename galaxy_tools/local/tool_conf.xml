<toolbox tool_path="@TOOLS@">
    <section id="clonesmith_make" name="Make a tumour">
        <tool file="demo.xml"/>
        <tool file="make_donor.xml"/>
        <tool file="design.xml"/>
        <tool file="simulate.xml"/>
        <tool file="simulate_counts.xml"/>
        <tool file="spike.xml"/>
        <tool file="spike_series.xml"/>
        <tool file="verify.xml"/>
    </section>
    <section id="clonesmith_score" name="Score a method">
        <tool file="score_calls.xml"/>
        <tool file="detection_limit.xml"/>
        <tool file="reconstruct.xml"/>
        <tool file="score.xml"/>
        <tool file="study.xml"/>
        <tool file="scramble_cna.xml"/>
        <tool file="thin_vcf.xml"/>
        <tool file="metrics.xml"/>
    </section>
    <section id="clonesmith_donor" name="Work on a donor">
        <tool file="phase.xml"/>
        <tool file="prepare.xml"/>
        <tool file="phase_split.xml"/>
        <tool file="allocate_reads.xml"/>
    </section>
    <section id="clonesmith_tmb" name="Panel TMB">
        <tool file="tmb_count.xml"/>
        <tool file="tmb_predict.xml"/>
        <tool file="tmb_design.xml"/>
        <tool file="tmb_report.xml"/>
        <tool file="tmb_harmonise.xml"/>
        <tool file="tmb_simulate.xml"/>
        <tool file="tmb_fit.xml"/>
        <tool file="tmb_reproduce.xml"/>
    </section>
</toolbox>

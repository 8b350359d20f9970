<tool id="clonesmith_thin_vcf" name="Thin a VCF" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>for methods that are slow on many SNVs</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('calls.vcf', $vcf)
thin_vcf.py --vcf calls.vcf --count $count --seed $seed --output thinned.vcf &&
mv thinned.vcf '$thinned'
    ]]></command>
    <inputs>
        <param argument="--vcf" type="data" format="@VCF@" label="Somatic calls"/>
        <param argument="--count" type="integer" value="5000" min="1" max="100000000" label="SNVs to keep"/>
        <expand macro="seed"/>
    </inputs>
    <outputs>
        <data name="thinned" format="vcf" label="Thinned calls (${on_string})"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="vcf" value="calls.vcf" ftype="vcf"/>
            <param name="count" value="4"/>
            <output name="thinned">
                <assert_contents>
                    <has_text text="&#9;PASS&#9;" n="4"/>
                </assert_contents>
            </output>
            <assert_command_version>
                <has_text text="clonesmith @TOOL_VERSION@"/>
            </assert_command_version>
        </test>
    </tests>
    <help><![CDATA[
Keeps a random set of the SNVs that passed the caller's filters.

**Example.** Thin 60,000 calls to 5,000 before running PhyloWGS. Give the thinned VCF to *Score variant calls* to get
the truth for just those SNVs.
    ]]></help>
    <expand macro="citations"/>
</tool>

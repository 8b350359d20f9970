"""Time two jobs in the Galaxy that `make galaxy` starts, beside the same commands in a shell.

python benchmarks/galaxy_job.py SCRATCH

Galaxy's CPU time is that of all its processes, the job's included. Its wall time runs from the request
until the outputs are ready. Each figure is the least of `--repeats` runs.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

LOCAL = Path(__file__).resolve().parent.parent / "galaxy_tools" / "local"
sys.path.insert(0, str(LOCAL))
from serve import HOST, call, opener  # noqa: E402


def cpu_seconds(pid):
    """Of a process and its descendants, running or finished."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False).stdout.split()
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(one)) for one in children)


def in_shell(words, folder):
    before, start = os.times(), time.monotonic()
    command = [sys.executable, "-m", "clonesmith", *words.split()]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - sum(before[2:4]), time.monotonic() - start


def in_galaxy(url, pid, history, tool, inputs):
    """The job's CPU and wall seconds, and its outputs as inputs for another."""
    before, start = cpu_seconds(pid), time.monotonic()
    request = {"tool_id": f"clonesmith_{tool}", "history_id": history, "inputs": inputs}
    started = call(f"{url}/api/tools", request)
    while (state := call(f"{url}/api/jobs/{started['jobs'][0]['id']}")["state"]) != "ok":
        if state == "error":
            sys.exit(f"{tool} failed in Galaxy")
        time.sleep(0.5)
    outputs = {output["output_name"]: {"src": "hda", "id": output["id"]} for output in started["outputs"]}
    return cpu_seconds(pid) - before, time.monotonic() - start, outputs


def compare(url, pid, scratch, repeats):
    history = call(f"{url}/api/histories", {"name": "Benchmark"})["id"]
    in_shell("make-donor --outdir . --genome-size 1000000 --depth 120 --seed 1", scratch)
    donor = in_galaxy(url, pid, history, "make_donor", {})[2]
    design = in_galaxy(url, pid, history, "design", {})[2]
    files = {"bam": donor["reads"], "vcf": donor["germline"], "reference|fasta": donor["fasta"]} | design
    jobs = {
        "design": ("--preset linear --outdir .", {}),
        "simulate": (
            "--design linear.yaml --bam donor.bam --vcf germline.vcf.gz --reference ref.fa --outdir out{run}",
            files,
        ),
    }
    print("job\tshell CPU\tGalaxy CPU\tshell wall\tGalaxy wall")
    for tool, (words, inputs) in jobs.items():
        shell = [in_shell(f"{tool} {words} --force".format(run=run), scratch) for run in range(repeats)]
        galaxy = [in_galaxy(url, pid, history, tool, inputs) for _ in range(repeats)]
        least = [min(run[figure] for run in runs) for figure in (0, 1) for runs in (shell, galaxy)]
        print(tool, *(f"{seconds:.1f}" for seconds in least), sep="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--port", type=int, default=8089)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True)
    url = f"http://{HOST}:{options.port}"
    command = [
        sys.executable,
        LOCAL / "serve.py",
        f"--port={options.port}",
        f"--folder={options.scratch}/galaxy",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("is ready" in line for line in server.stdout):
                sys.exit(1)
            opener.open(url).close()
            compare(url, server.pid, options.scratch, options.repeats)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

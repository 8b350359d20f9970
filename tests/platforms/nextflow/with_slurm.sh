#!/usr/bin/env bash
# with_slurm.sh FOLDER COMMAND...: run a command beside a private one-node Slurm on loopback.
# FOLDER gets the daemons' files, and jobs.txt with every job that they ran.
set -euo pipefail
run=$1
shift
node=$(hostname -s)
read -r controller_port node_port < <(python3 -c '
import socket
servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(server.getsockname()[1] for server in servers))')
export SLURM_CONF=$run/slurm.conf
mkdir -p "$run/state" "$run/spool"
mungekey --create --keyfile "$run/munge.key"
cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$run/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$run/state
SlurmdSpoolDir=$run/spool
SlurmctldPidFile=$run/ctld.pid
SlurmdPidFile=$run/d.pid
MinJobAge=3600
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=main Nodes=ALL State=UP
END

daemons=()
trap 'kill "${daemons[@]}"; wait' EXIT
munged --foreground --force --key-file "$run/munge.key" --socket "$run/munge.socket" \
    --pid-file "$run/munge.pid" --seed-file "$run/seed" > "$run/munge.log" 2>&1 &
daemons+=($!)
for _ in $(seq 100); do [[ -S $run/munge.socket ]] && break; sleep 0.1; done
slurmctld -D > "$run/ctld.log" 2>&1 &
daemons+=($!)
slurmd -D > "$run/d.log" 2>&1 &
daemons+=($!)
for _ in $(seq 60); do [[ $(sinfo --noheader --format %t) == idle ]] && break; sleep 0.5; done
"$@"
scontrol --oneliner show jobs > "$run/jobs.txt"

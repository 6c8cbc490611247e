#!/usr/bin/env bash
# slurm.sh DIR COMMAND...: run COMMAND beside a one-node Slurm whose state lies in DIR. Needs root.
# A network namespace of its own keeps the daemons on loopback.
set -euo pipefail
[ -n "${INSIDE_NAMESPACE:-}" ] || INSIDE_NAMESPACE=1 exec unshare -n bash "$0" "$@"
state=$1
shift
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm resolves no address
mkdir -p "$state/controller" "$state/node"
head -c 1024 /dev/urandom >"$state/key"
chmod 400 "$state/key"
node=$(hostname -s)
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket,cred_expire=10
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=5
ReturnToService=2
SchedulerParameters=sched_interval=2,batch_sched_delay=0
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=$node Default=YES State=UP
CONF
trap 'scancel --user root || true; kill $(jobs -p); wait' EXIT
munged -F --force --key-file "$state/key" --socket "$state/munge.socket" --pid-file "$state/munge.pid" \
  --seed-file "$state/seed" >"$state/munge.log" 2>&1 &
for _ in $(seq 100); do [ -S "$state/munge.socket" ] && break || sleep 0.1; done
slurmctld -D >"$state/slurmctld.log" 2>&1 &
slurmd -D >"$state/slurmd.log" 2>&1 &
for _ in $(seq 60); do [ "$(sinfo -h -o %t 2>/dev/null)" = idle ] && break || sleep 0.5; done
"$@"

# shellcheck shell=bash
# A one-node Slurm, for a shell that has network, host name and process namespaces of its own.

# wait_for DESCRIPTION COMMAND...
wait_for() {
    local deadline=$((SECONDS + 600))
    until "${@:2}"; do
        if ((SECONDS > deadline)); then
            echo "FAILED: gave up waiting for $1" >&2
            return 1
        fi
        sleep 0.05
    done
}

node_is_idle() {
    [[ $(sinfo --noheader --format %t 2> /dev/null) == idle ]]
}

# start_slurm FOLDER
start_slurm() {
    local folder=$1
    mkdir -p "$folder/state" "$folder/spool"
    hostname localhost
    ip link set lo up
    # getaddrinfo offers no IPv4 address while 127.0.0.1 is the only one.
    ip address add 127.0.0.2/8 dev lo

    export SLURM_CONF=$folder/slurm.conf
    cat > "$SLURM_CONF" << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1,max_array_tasks=4
SlurmdParameters=config_overrides
MaxArraySize=5
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1 RealMemory=3000
PartitionName=test Nodes=localhost Default=YES State=UP
PartitionName=hidden Nodes=localhost Hidden=YES State=UP
END
    mungekey --create --keyfile "$folder/munge.key"
    munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
        --pid-file "$folder/munged.pid" --seed-file "$folder/munged.seed" &> "$folder/munged.log" &
    wait_for munged test -S "$folder/munge.socket"
    slurmctld -D &> "$folder/slurmctld.log" &
    slurmd -D &> "$folder/slurmd.log" &
    wait_for "an idle node" node_is_idle
}

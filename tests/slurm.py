"""A real SLURM of one node, which listens on loopback and keeps all its files in one folder."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

from tests.processes import daemon, free_port, wait_for

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "squeue", "scancel", "scontrol", "sinfo")
_SETTINGS = """
ClusterName=test
SlurmctldHost=localhost
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000
PartitionName=main Nodes=localhost Default=YES MaxTime=1-00:00:00 State=UP
PartitionName=hidden Nodes=localhost Hidden=YES State=UP
"""


class Slurm:
    def __init__(self, folder):
        self.variables = {"SLURM_CONF": str(folder / "slurm.conf")}

    def __call__(self, *command):
        environment = os.environ | self.variables
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def process_of(self, job):
        """The id of a running job's script, once it has one."""
        rows = self("scontrol", "listpids", job).splitlines()[1:]
        return min((int(row.split()[0]) for row in rows if int(row.split()[0]) > 0), default=None)

    def jobs(self, states="PENDING,RUNNING"):
        return self("squeue", "--noheader", "--format=%i", f"--states={states}").split()


@contextmanager
def one_node_slurm(folder):
    ports = {"controller_port": free_port(), "node_port": free_port()}
    (folder / "slurm.conf").write_text(_SETTINGS.format(folder=folder, **ports))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    files = (f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "log", "seed"))
    slurm = Slurm(folder)
    environment = os.environ | slurm.variables
    with ExitStack() as stack:
        stack.enter_context(daemon("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files))
        wait_for((folder / "munge.socket").exists)
        stack.enter_context(daemon("slurmctld", "-D", env=environment))
        stack.enter_context(daemon("slurmd", "-D", "-N", "localhost", env=environment))
        wait_for(lambda: slurm("sinfo", "--noheader", "--format=%t").strip() == "idle")
        yield slurm
        slurm("scancel", "--user=root")
        wait_for(lambda: not slurm.jobs("RUNNING,COMPLETING"))

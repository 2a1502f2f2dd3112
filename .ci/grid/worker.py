"""A worker for BuildGrid, whose own is not packaged: it leases actions, and hands each to buildbox-run.

Usage: worker.py SERVER NAME RUNNER...
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grpc
from buildgrid._protos.build.bazel.remote.execution.v2.remote_execution_pb2 import ActionResult
from buildgrid._protos.google.devtools.remoteworkers.v1test2 import bots_pb2 as bots
from buildgrid._protos.google.devtools.remoteworkers.v1test2.bots_pb2_grpc import BotsStub

CALL_SECONDS: int = 6
POLL_SECONDS: float = 0.1


class Run:
    """The process for one lease."""

    def __init__(self, lease: bots.Lease, runner: list[str]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        action, self.result = Path(self.folder.name, "action"), Path(self.folder.name, "result")
        action.write_bytes(lease.payload.value)
        self.process = subprocess.Popen([*runner, f"--action={action}", f"--action-result={self.result}"])

    def complete(self, lease: bots.Lease) -> None:
        if self.process.returncode == 0:
            lease.result.Pack(ActionResult.FromString(self.result.read_bytes()))
        else:
            lease.status.code, lease.status.message = grpc.StatusCode.INTERNAL.value[0], "the runner failed"
        lease.state = bots.COMPLETED


def work(server: str, name: str, runner: list[str]) -> None:
    stub = BotsStub(grpc.insecure_channel(server))
    session = bots.BotSession(bot_id=name, status=bots.OK)
    session.worker.devices.add(handle=name).properties.add(key="OSFamily", value="linux")
    session = stub.CreateBotSession(bots.CreateBotSessionRequest(bot_session=session), timeout=CALL_SECONDS)
    runs: dict[str, Run] = {}
    while True:
        for lease in session.leases:
            if lease.state in (bots.PENDING, bots.ACTIVE) and lease.id not in runs:
                runs[lease.id], lease.state = Run(lease, runner), bots.ACTIVE
                print("took", lease.id, flush=True)
            elif lease.state == bots.ACTIVE and runs[lease.id].process.poll() is not None:
                runs.pop(lease.id).complete(lease)
                print("finished", lease.id, flush=True)
        for lost in runs.keys() - {lease.id for lease in session.leases if lease.state != bots.CANCELLED}:
            runs.pop(lost).process.terminate()
        request = bots.UpdateBotSessionRequest(name=session.name, bot_session=session)
        session = stub.UpdateBotSession(request, timeout=CALL_SECONDS)
        time.sleep(POLL_SECONDS if runs else 0)


if __name__ == "__main__":
    work(sys.argv[1], sys.argv[2], sys.argv[3:])

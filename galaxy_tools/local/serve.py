#!/usr/bin/env python3
"""Run a Galaxy on this machine, with the clonesmith tools and workflows loaded. Ctrl-C stops it."""

import argparse
import os
import secrets
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import yaml
from galaxy_client import HOST, Galaxy

TOOLS = Path(__file__).resolve().parent.parent
ROOT = TOOLS.parent
SERVER = ROOT / ".tools" / "galaxy" / "server"
# Every visitor is this administrator, so the server listens on loopback only. planemo tests as the same user.
USER = "planemo@galaxyproject.org"
BOOT_SECONDS = 600
# Uploads and metadata can go to the external queue, which a worker reads only if told to.
WORKER = (
    "celery --app galaxy.celery worker --queues galaxy.internal,galaxy.external"
    " --pool threads --concurrency 2 --without-mingle --include prompt_worker"
)


def database(folder: Path, name: str) -> str:
    """The URL of an SQLite file that Galaxy's threads can share. With the defaults, a busy machine locks them out."""
    path = folder / "data" / f"{name}.sqlite"
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return f"sqlite:///{path}?isolation_level=IMMEDIATE&timeout=120"


def configure(folder: Path, key: str, data_tables: Path | None) -> None:
    """Write galaxy.yml and the files that it names. Nothing in it makes Galaxy use the network."""
    package = folder / "dependencies" / "clonesmith"
    (package / "checkout").mkdir(parents=True, exist_ok=True)
    programs = shlex.quote(f"{Path(sys.executable).parent}:{ROOT / 'bin'}")
    fonts = shlex.quote(str(folder / "matplotlib"))  # each job has a new home, and would list the fonts again
    (package / "checkout" / "env.sh").write_text(f'export PATH={programs}:"$PATH" MPLCONFIGDIR={fonts}\n')
    if not (package / "default").is_symlink():
        (package / "default").symlink_to("checkout")
    panel = (TOOLS / "local" / "tool_conf.xml").read_text().replace("@TOOLS@", str(TOOLS))
    (folder / "tool_conf.xml").write_text(panel)
    (folder / "tables.xml").write_text((TOOLS / "tool_data_table_conf.xml.sample").read_text())
    (folder / "tool-data").mkdir(exist_ok=True)
    for sample in TOOLS.glob("tool-data/*.loc.sample"):
        (folder / "tool-data" / sample.stem).touch()
    (folder / "allowlist.txt").write_text("clonesmith_\n")
    workers = (os.cpu_count() or 1) + 1  # a job keeps its worker while it waits for its metadata
    settings = {
        "brand": "clonesmith",
        "data_dir": str(folder / "data"),
        "database_connection": database(folder, "universe"),
        "amqp_internal_connection": f"sqlalchemy+{database(folder, 'control')}",
        "tool_config_file": str(folder / "tool_conf.xml"),
        "tool_data_path": str(folder / "tool-data"),
        "tool_data_table_config_path": str(data_tables or folder / "tables.xml"),
        "sanitize_allowlist_file": str(folder / "allowlist.txt"),
        "bootstrap_admin_api_key": key,
        "log_level": "INFO",
        # Without a Celery worker, every upload and every job spends about 7 s importing Galaxy.
        "enable_celery_tasks": True,
        "metadata_strategy": "directory_celery",
        "celery_conf": {
            "broker_url": f"sqlalchemy+{database(folder, 'tasks')}",
            "broker_transport_options": {"max_overflow": -1},  # each of Galaxy's threads keeps a connection
            "result_backend": f"db+{database(folder, 'results')}",
        },
        "display_builtin_converters": False,
        "conda_auto_init": False,
        "involucro_auto_init": False,
        "enable_mulled_containers": False,
        "tool_training_recommendations": False,
        "dependency_resolvers": [
            {"type": "galaxy_packages", "base_path": str(package.parent), "versionless": True}
        ],
        "job_config": {
            "runners": {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": workers}},
            "execution": {"default": "local", "environments": {"local": {"runner": "local"}}},
        },
    }
    (folder / "galaxy.yml").touch(0o600)
    (folder / "galaxy.yml").write_text(yaml.safe_dump({"galaxy": settings}))


@contextmanager
def running(command: str, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """One of Galaxy's programs, which is stopped with all that it started when the block ends."""
    environment = os.environ | {
        "VIRTUAL_ENV": str(SERVER),
        "PATH": f"{SERVER / 'bin'}:{os.environ['PATH']}",
        "GALAXY_CONFIG_FILE": str(log.with_name("galaxy.yml")),
        "PYTHONPATH": str(TOOLS / "local" / "site"),
        "PYDANTIC_DISABLE_PLUGINS": "__all__",  # a dependency's tracing, which slows the start
        "PYTHONDONTWRITEBYTECODE": "",  # install.sh compiles nothing, since most of Galaxy is never imported
    }
    with open(log, "ab") as output:
        process = subprocess.Popen(
            command.split(), cwd=log.parent, env=environment, stdout=output, stderr=output, process_group=0
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def alive(programs: list[subprocess.Popen[bytes]]) -> bool:
    return all(program.poll() is None for program in programs)


def wait_for(programs: list[subprocess.Popen[bytes]], url: str, log: Path) -> Galaxy:
    deadline = time.monotonic() + BOOT_SECONDS
    while alive(programs) and time.monotonic() < deadline:
        try:
            return Galaxy(url)
        except OSError:
            time.sleep(0.2)
    sys.exit(f"Galaxy did not start; see {log}")


def import_workflows(galaxy: Galaxy) -> None:
    present = {workflow["name"] for workflow in galaxy.call("workflows")}
    for path in sorted(TOOLS.glob("workflows/*.gxwf.yml")):
        workflow = yaml.safe_load(path.read_text())
        if workflow["label"] not in present:
            galaxy.call("workflows", {"workflow": workflow})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--folder", type=Path, default=ROOT / "galaxy-data", help="where histories are kept")
    parser.add_argument("--data-tables", type=Path, help="a tool_data_table_conf.xml that defines all_fasta")
    options = parser.parse_args()
    folder, url = options.folder.resolve(), f"http://{HOST}:{options.port}"
    try:
        socket.create_server((HOST, options.port)).close()
    except OSError as error:
        sys.exit(f"Port {options.port} cannot be used ({error.strerror}); try `make galaxy PORT=8081`")
    configure(folder, f"k{secrets.token_hex(16)}", options.data_tables and options.data_tables.resolve())
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    print("Starting Galaxy, which takes about half a minute...", flush=True)
    log = folder / "galaxy.log"
    log.write_text("")
    with (
        suppress(KeyboardInterrupt),
        running(f"galaxy-web -c galaxy.yml -b {HOST}:{options.port} -s {USER}", log) as server,
        running(WORKER, log) as worker,
    ):
        import_workflows(wait_for([server, worker], url, log))
        print(f"Galaxy is ready at {url}, with its histories in {folder}. Ctrl-C stops it.")
        print(f"To begin, open {url}/workflows/list and run 'Teaching tumour'.", flush=True)
        while alive([server, worker]):
            time.sleep(1)
        sys.exit(f"Galaxy stopped; see {log}")


if __name__ == "__main__":
    main()

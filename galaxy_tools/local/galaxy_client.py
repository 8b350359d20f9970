"""The little of Galaxy's API that serve.py, the tests and the benchmark need."""

import json
import secrets
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
JOB_SECONDS = 600

Fields = dict[str, Any]


class Galaxy:
    """A visitor of a single-user server. Raises OSError if it does not answer."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self._browser.open(url).close()  # the front page logs the single user in

    def call(self, path: str, body: Any = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        return json.loads(self._send(path, data, "application/json", method))

    def _send(self, path: str, data: bytes | None, content_type: str, method: str | None = None) -> bytes:
        headers = {"Content-Type": content_type}
        request = urllib.request.Request(f"{self.url}/api/{path}", data, headers, method=method)
        try:
            with self._browser.open(request) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"Galaxy refused {path}: {error.read().decode()}") from error

    def download(self, dataset: Fields) -> bytes:
        return self._send(f"datasets/{dataset['id']}/display?raw=true", None, "application/json")

    def new_history(self) -> str:
        return self.call("histories", {"name": "clonesmith"})["id"]

    def upload(self, history: str, datatypes: dict[Path, str]) -> list[Fields]:
        """All in one job. A datatype of `auto` is guessed, and its file unzipped, as in the browser."""
        elements = [
            {"src": "files", "name": path.name, "ext": datatype, "auto_decompress": datatype == "auto"}
            for path, datatype in datatypes.items()
        ]
        parts = {
            'name="history_id"': history.encode(),
            'name="targets"': json.dumps([{"destination": {"type": "hdas"}, "elements": elements}]).encode(),
        }
        for number, path in enumerate(datatypes):
            parts[f'name="files_{number}|file_data"; filename="upload"'] = path.read_bytes()
        boundary = secrets.token_hex(16)
        body = b"".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {header}\r\n\r\n".encode() + content + b"\r\n"
            for header, content in parts.items()
        )
        body += f"--{boundary}--\r\n".encode()
        started = json.loads(self._send("tools/fetch", body, f"multipart/form-data; boundary={boundary}"))
        self._finish(started, "ok")
        return [{"src": "hda", "id": dataset["id"]} for dataset in started["outputs"]]

    def collect(self, history: str, datasets: dict[str, Fields]) -> Fields:
        elements = [{"name": name, "src": "hda", "id": dataset["id"]} for name, dataset in datasets.items()]
        fields = {"collection_type": "list", "element_identifiers": elements, "copy_elements": False}
        return {"src": "hdca", "id": self.call("dataset_collections", fields | {"history_id": history})["id"]}

    def elements(self, collection: Fields) -> dict[str, Fields]:
        listed = self.call(f"dataset_collections/{collection['id']}")["elements"]
        return {one["element_identifier"]: {"src": "hda", "id": one["object"]["id"]} for one in listed}

    def run(self, tool: str, history: str, inputs: Fields, expect: str = "ok") -> Fields:
        """The finished job. The fields of a section or a conditional are named as `section|field`."""
        request = {"tool_id": f"clonesmith_{tool}", "history_id": history, "inputs": inputs}
        return self._finish(self.call("tools", request), expect)

    def _finish(self, started: Fields, expect: str) -> Fields:
        path, began = f"jobs/{started['jobs'][0]['id']}", time.monotonic()
        while self.call(path)["state"] not in ("ok", "error", "paused"):
            if (waited := time.monotonic() - began) > JOB_SECONDS:
                break
            time.sleep(0.25 + waited / 20)  # each question costs the server CPU
        job = self.call(f"{path}?full=true")
        if job["state"] != expect:
            raise RuntimeError(f"{job['tool_id']} is {job['state']}: {job['stderr']}\n{job['command_line']}")
        return job


@contextmanager
def temporary_galaxy(folder: Path, *options: str) -> Iterator[tuple[Galaxy, subprocess.Popen[str]]]:
    """The server of `make galaxy` on a free port, and its process."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, Path(__file__).with_name("serve.py"), f"--port={port}", f"--folder={folder}"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("is ready" in line for line in server.stdout):
                raise RuntimeError(f"Galaxy did not start: {(folder / 'galaxy.log').read_text()[-3000:]}")
            yield Galaxy(f"http://{HOST}:{port}"), server
        finally:
            server.terminate()

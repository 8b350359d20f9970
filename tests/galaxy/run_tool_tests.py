"""Run the tests inside the tools' XML on a server: `run_tool_tests.py URL KEY REPORT TOOL_ID...`.

Galaxy's own code runs and judges each test, as under `planemo test`, so this needs planemo's Python.
But planemo uploads a file again for every test that uses it, and asks after each job four times a second.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from galaxy.tool_util.verify import interactor
from galaxy.util.wait import wait_on

FOLDER = Path(__file__).resolve().parents[2] / "galaxy_tools"
sys.path.insert(0, str(FOLDER / "local"))
from galaxy_client import JOB_SECONDS, Galaxy  # noqa: E402

AT_ONCE = 4  # a test mostly waits for Galaxy to notice its job


class PatientInteractor(interactor.GalaxyInteractorApi):
    def wait_for(self, func, what="a job", **_):
        return wait_on(func, what, JOB_SECONDS, delta=1, polling_backoff=0.1)


def upload_all(galaxy, history, tests):
    """Every file that the tests name, in one job."""
    datatypes = {}
    for test in tests:
        for file in interactor.ToolTestDescription(test).test_data():
            if datatypes.setdefault(file["fname"], file["ftype"]) != file["ftype"]:
                sys.exit(f"give {file['fname']} the same ftype in every test")
    datasets = galaxy.upload(history, {FOLDER / "test-data" / name: kind for name, kind in datatypes.items()})
    return dict(zip(datatypes, datasets, strict=True))


def main(url, key, report, *tools):
    galaxy, api = Galaxy(url), PatientInteractor(galaxy_url=url, master_api_key=key, api_key=key)
    history, tests = galaxy.new_history(), {tool: api.get_tool_tests(tool) for tool in tools}
    api.uploads = upload_all(galaxy, history, [test for own in tests.values() for test in own])

    def run(tool, index):
        data = {}
        try:
            interactor.verify_tool(
                tool,
                api,
                test_index=index,
                test_history=history,
                register_job_data=data.update,
                _tool_test_dicts=tests[tool],
            )
        except Exception as error:
            data |= {"status": "failure", "execution_problem": repr(error)}
        return {"id": f"{tool}-{index}", "data": data}

    with mock.patch.object(interactor, "stage_data_in_history"), ThreadPoolExecutor(AT_ONCE) as pool:
        runs = [pool.submit(run, tool, index) for tool in tools for index in range(len(tests[tool]))]
    Path(report).write_text(json.dumps({"tests": [one.result() for one in runs]}))


if __name__ == "__main__":
    main(*sys.argv[1:])

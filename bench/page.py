#!/usr/bin/env python3
"""Times the HTML page in Chromium, with 1,000 kernels and with 10,000.

The kernels are copies of the functions in docs/examples/functions.mlir, as one real run
measured them. Each time is the median over the rounds, and includes the browser's layout.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tool import DEFAULT_TOOL

FUNCTIONS = Path(__file__).resolve().parents[1] / "docs/examples/functions.mlir"

PROBE = """<script>
addEventListener("load", () => {
  const find = (selector) => document.querySelector(selector);
  const times = {};
  const time = (name, act, start = performance.now()) => {
    act();
    document.body.getBoundingClientRect();
    times[name] = performance.now() - start;
  };
  const filter = (value) =>
    Object.assign(find("#filter"), { value }).dispatchEvent(new Event("input"));
  const [byName, , , byTime] = document.querySelectorAll("#kernels th button");
  time("open the page", () => {}, 0);
  time("sort by name", () => byName.click());
  time("sort by change", () => byTime.click());
  time("filter", () => filter("_99"));
  time("open a kernel", () => {
    find("#kernels tbody a").click();
    dispatchEvent(new Event("hashchange"));
  });
  if (find("#steps .diff")) document.body.replaceChildren(`times: ${JSON.stringify(times)}`);
});
</script>"""


def write_page(tool: str, measured: str, kernels: int, page: Path) -> float:
    """Returns how many milliseconds the tool took to read the report and write the page."""
    report = json.loads(measured)
    originals = report["kernels"]
    report["kernels"] = []
    for index in range(kernels):
        kernel = originals[index % len(originals)]
        report["kernels"].append(kernel | {"index": index, "name": f"{kernel['name']}_{index}"})
    stored = page.with_suffix(".json")
    stored.write_text(json.dumps(report))
    start = time.monotonic()
    subprocess.run([tool, "report", stored, "--html", page], stdout=subprocess.DEVNULL, check=True)
    milliseconds = 1000 * (time.monotonic() - start)
    with page.open("a") as file:
        file.write(PROBE)
    return milliseconds


def browse(browser: str, page: Path) -> dict[str, float]:
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--window-size=1366,768", f"--user-data-dir={page.parent / 'profile'}"]
    command = [browser, *flags, "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.search(r'<body>times: (\{".*?\})', shown)
    if not found:
        raise SystemExit(f"{page.name} did not show a kernel's diff")
    times: dict[str, float] = json.loads(found[1])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=DEFAULT_TOOL)
    parser.add_argument("--browser", default="chromium")
    parser.add_argument("--kernels", type=int, nargs=2, default=[1000, 10000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    command = [options.tool, FUNCTIONS, "--no-verify", "--sampling-time", "0.05", "--json", "-"]
    measured = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    columns = []
    with tempfile.TemporaryDirectory() as folder:
        for kernels in options.kernels:
            page = Path(folder, f"{kernels}.html")
            column = {"`report --html` (ms)": write_page(options.tool, measured, kernels, page)}
            column["size (MB)"] = page.stat().st_size / 1e6
            rounds = [browse(options.browser, page) for _ in range(options.rounds)]
            for name in rounds[0]:
                column[f"{name} (ms)"] = statistics.median(each[name] for each in rounds)
            columns.append(column)

    few, many = columns
    print("| | {:,} kernels | {:,} kernels | ratio |".format(*options.kernels))
    print("| --- " * 4 + "|")
    for name in few:
        print(f"| {name} | {few[name]:.0f} | {many[name]:.0f} | {many[name] / few[name]:.1f} |")


if __name__ == "__main__":
    main()

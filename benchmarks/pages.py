"""Times the dashboard's pages in Chromium."""

import json
import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright

import scenarios
import twin
from dashboard import running

PAGES = ["Overview", "Network", "Bottlenecks", "Scenarios", "Stress", "Model", "Results"]
SIZES = {"the example": (30, 100), "10,000 replications": (30, 10_000), "2,000 products": (2000, 4)}
DRAWN = """title => document.querySelector("nav a.here")?.textContent == title
    && document.querySelector("[data-page]")?.dataset.page == location.pathname
    && document.body.getAttribute("aria-busy") == "false"
    && [...document.querySelectorAll("main .dash-graph")].every(graph => graph.querySelector(".main-svg"))
    && (title != "Model" || document.querySelector(".ag-cell"))"""


def prepare(folder, products, replications):
    """As the dashboard's own jobs would."""
    model, runs = twin.load(twin.copy_example(folder, products=products)), folder / "dashboard-runs"

    def run(study, **options):
        return running.run_study(study, model, options, runs, lambda *progress: None)

    compared = scenarios.Results.open(
        run("compare", replications=replications, scenario=["weekends"])
    )
    run("stress", replications=2, duration=28, shut="factories")
    running.replay(compared, twin.BASELINE, compared.worst(), runs)


def visit(browser, folder):
    """Each page's seconds from click to drawn, the first time and then at the median; and its kilobytes."""
    command = [sys.executable, "-m", "twin_cli", "dashboard", folder, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = json.loads("".join(server.stdout.readline() for _ in range(4)))["url"]
            page, answers, found = browser.new_page(viewport={"width": 1440, "height": 900}), [], {}
            page.on(
                "response", lambda answer: "_dash-update" in answer.url and answers.append(answer)
            )
            page.goto(f"{address}results")
            page.wait_for_function(DRAWN, arg="Results", timeout=0)
            for title in PAGES * 6:
                answers.clear()
                started = time.perf_counter()
                page.locator("nav").get_by_text(title, exact=True).click()
                page.wait_for_function(DRAWN, arg=title, timeout=0)
                taken = time.perf_counter() - started
                page.wait_for_timeout(300)
                found.setdefault(title, []).append(
                    (taken, sum(len(each.body()) for each in answers) / 1000)
                )
        finally:
            server.terminate()
    return {
        title: (first[0], statistics.median(taken for taken, _ in later), first[1])
        for title, (first, *later) in found.items()
    }


def rows(scratch):
    for name, sizes in SIZES.items():
        if not (scratch / name).exists():
            prepare(scratch / name, *sizes)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        found = [visit(browser, scratch / name) for name in SIZES]
    return [
        (title, *("{1:.2f} s ({0:.2f}), {2:,.0f} kB".format(*each[title]) for each in found))
        for title in PAGES
    ]

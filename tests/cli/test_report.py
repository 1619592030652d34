"""The report's page, in Chromium."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from harness import SWELL, execute

MATMUL = Path(__file__).resolve().parents[2] / "examples/matmul"
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = "</script><img src=x onerror=alert(1)>"


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--window-size=1400,900", "--disable-sync", *QUIET.split()]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def show(self, source=MATMUL / "matmul.cl", launch=MATMUL / "launch.json"):
        page, stats = self.folder / "page.html", self.folder / "stats.json"
        execute(SWELL, "run", source, launch, "-mcpu=gfx1100", "--out", self.folder, "--report", page, "--stats", stats)
        self.browser.get(page.as_uri())
        self.addCleanup(lambda: self.assertEqual(self.browser.get_log("browser"), []))
        return json.loads(stats.read_text())[0]

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def evaluate(self, expression):
        """A list makes its rows anew in the frame after it scrolls, so a row is found and read in one step, later."""
        script = f"requestAnimationFrame(() => requestAnimationFrame(() => arguments[0]({expression})))"
        return self.browser.execute_async_script(script)

    def text_in_list(self, selector):
        return self.evaluate(f"document.querySelector('{selector}')?.innerText")

    def test_figures_are_those_of_the_run(self):
        statistics = self.show()
        self.assertEqual(self.find("#kernel").text, "matmul")
        for key in ("cycles", "instructions"):
            self.assertIn(f"{statistics[key]:,}", self.find("#figures").text)
        self.assertIn("bTile", self.text_in_list("#source"))
        self.assertTrue(self.find("#graph svg").is_displayed())
        painted = (
            "const c = arguments[0]; return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(x => x)"
        )
        self.assertTrue(self.browser.execute_script(painted, self.find("#pressure")))

    def test_roofline_says_what_bounds_the_kernel(self):
        chip = self.show()["chip"]
        self.assertIn(f"{chip['microseconds']:.1f}".removesuffix(".0"), self.find("#figures").text)
        self.assertRegex(self.find("#roofline p").text, "^Bound by .* on the Radeon RX 7900 XTX$")
        self.assertTrue(self.find("#roofline circle").is_displayed())

    def test_no_text_is_cut_off(self):
        lines = (MATMUL / "matmul.cl").read_text().splitlines()
        (source := self.folder / "wide.cl").write_text("".join(f"{line} // {'wide ' * 20}\n" for line in lines))
        self.show(source)
        cut = "[...document.querySelectorAll('.text')].filter(e => e.scrollWidth > e.clientWidth).length"
        are_in_view = """[...document.querySelectorAll('.list .row.selected')].map(e => {
            const [row, list] = [e, e.closest('.list')].map(each => each.getBoundingClientRect());
            return row.top >= list.top - 1 && row.bottom <= list.bottom + 1;
        })"""
        for key in (Keys.HOME, *[Keys.PAGE_DOWN] * 6, Keys.END):
            self.find("#code").send_keys(key)
            self.assertEqual(self.evaluate(cut), 0)
            self.assertEqual(set(self.evaluate(are_in_view)), {True})

    def test_search_and_keys_move_the_selection(self):
        self.show()
        self.find("#search").send_keys("s_barrier")
        self.assertRegex(self.find("#matches").text, "^[12] of 2$")
        self.assertIn("s_barrier", self.text_in_list("#source .selected"))
        # 32 waves, and 8 rounds of the loop.
        self.assertIn("executed 256 times", self.find("#detail").text)
        self.find("#code").send_keys(Keys.END)
        self.assertIn("s_endpgm", self.text_in_list("#code .selected"))

    def test_names_stay_text(self):
        (source := self.folder / "<b>.ll").write_text(f'define amdgpu_kernel void @"{MARKUP}"() {{ ret void }}')
        (launch := self.folder / "launch.json").write_text(json.dumps({"kernel": MARKUP, "grid": 1, "block": 1}))
        self.show(source, launch)
        self.assertEqual(self.find("#kernel").text, MARKUP)
        self.assertIn("<b>.ll", self.find("#subtitle").text)
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])


if __name__ == "__main__":
    unittest.main()

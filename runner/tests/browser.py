"""Drives the matrix page in a headless Chromium."""

import json
import os
import shutil
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest

# Without these, Chromium calls its makers' servers.
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
DESKTOP, PHONE = (1280, 900), (375, 700)
SHOWN_CELLS = """
return [...document.querySelectorAll("#grid [data-square]")].flatMap((link) =>
    link.dataset.commands.split(" ").map((command) => `${link.dataset.square} ${command}`));
"""
IS_IN_SIGHT = """
const { left, top, width, height } = arguments[0].getBoundingClientRect();
return arguments[0].contains(document.elementFromPoint(left + width / 2, top + height / 2));
"""


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, page, address="", size=DESKTOP):
        self.resize(size)
        # Otherwise a new address of the same page would not load it anew.
        self.driver.get("about:blank")
        self.driver.get(f"{page.as_uri()}#{address}")
        self.wait_until_ready()

    def visit(self, page, address, size=DESKTOP):
        """As if the address were pasted. That is quicker, as an open page is not loaded again."""
        if not self.driver.current_url.startswith(page.as_uri()):
            return self.open(page, address, size)
        self.resize(size)
        return self.script("location.hash = arguments[0]", address)

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def wait_until_ready(self):
        self.wait_for('document.body.getAttribute("aria-busy") === "false"')

    def reload(self):
        self.driver.refresh()
        self.wait_until_ready()

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def wait_for(self, condition):
        self.driver.execute_async_script(
            f"const poll = () => ({condition}) ? arguments[0]() : setTimeout(poll, 5); poll();"
        )

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).text

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.script(script, selector)

    def is_in_sight(self, selector):
        """Whether its middle is on the screen, with nothing in front of it."""
        return self.script(IS_IN_SIGHT, self.find(selector))

    def close_square(self):
        self.find("#close").click()
        self.wait_for('!byId("detail").open')

    def choose(self, selector, value):
        self.find(f"{selector} option[value={json.dumps(value)}]").click()

    def press(self, *keys):
        """A key is a name such as TAB, or else text to type. Gives what then has the focus."""
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.driver, 0).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()
        return self.driver.switch_to.active_element

    @property
    def address(self):
        return parse_qs(urlsplit(self.driver.current_url).fragment)

    def shown_cells(self):
        """Each as its reader, case, delivery and command."""
        self.wait_for('byId("grid").getAttribute("aria-busy") === "false"')
        return set(self.script(SHOWN_CELLS))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


@contextmanager
def started_browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    from selenium.webdriver.chrome.service import Service

    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        pytest.skip("chromium or chromedriver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    # chromedriver runs on this machine, so no proxy is wanted.
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(service=Service(chromedriver), options=options) as driver:
        yield Browser(driver)

"""What the browser tests share."""

import re

from playwright.sync_api import expect

from tests.support.serving import wait_until

WIDE, PHONE = {"width": 1000, "height": 640}, {"width": 375, "height": 600}
PATIENCE_S = 30

_COUNT_PIXELS = """(canvas, name) => {
  const probe = document.createElement("canvas").getContext("2d");
  probe.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${name}`);
  probe.fillRect(0, 0, 1, 1);
  const [wanted] = new Uint32Array(probe.getImageData(0, 0, 1, 1).data.buffer);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).filter((pixel) => pixel === wanted).length;
}"""

expect.set_options(timeout=PATIENCE_S * 1000)


def painted(page, colour):
    """How many pixels of the map have one of the theme's colours."""
    return page.locator("canvas.overlay").evaluate(_COUNT_PIXELS, colour)


def expect_painted(page, *colours):
    for colour in colours:
        wait_until(lambda colour=colour: painted(page, colour) > 10, PATIENCE_S)


def answer(page):
    return page.get_by_role("region", name="Answer")


def expect_answer(page, *texts):
    for text in texts:
        expect(answer(page)).to_contain_text(text)


def ask(page, label, text):
    field = page.get_by_role("combobox", name=label)
    field.fill(text)
    field.press("Enter")


def go(page, fragment):
    page.evaluate("fragment => (location.hash = fragment)", fragment)


def camera(page):
    """The zoom, latitude and longitude in the address."""
    expect(page).to_have_url(re.compile("map="))
    return [float(number) for number in re.search(r"map=([^&]+)", page.url)[1].split("/")]


def position_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

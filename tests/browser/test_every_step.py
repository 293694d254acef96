"""Every step of every lesson, on a phone and a projector: its subject is on screen with its words."""

import pytest
from playwright.sync_api import TimeoutError, expect

from lmc_dash.lessons import load_lessons
from lmc_dash.web.lesson import places
from tests.lesson_runs import lesson_home
from tests.serving import Program, Server

SLIDES = [place for place in places(load_lessons()) if not place.answer]
# The window, and the least pixels for the words, a chart's labels and the subject's shorter side.
SCREENS = {
    "phone": {"width": 390, "height": 720, "words": 13, "labels": 8.5, "side": 190},
    "projector": {"width": 1024, "height": 768, "words": 21, "labels": 15, "side": 230},
}

# What is wrong with the screen, in words.
FAULTS = """({ lesson, step, answer, look, words, screen }) => {
  const [one, all] = [(s) => document.querySelector(s), (s, n = document) => [...n.querySelectorAll(s)]];
  const address = new URLSearchParams(location.search);
  const place = ["lesson", "step", "answer"].map((name) => address.get(name));
  if (String(place) !== String([lesson, step, answer])) return [`the address is ${address}`];
  if (one(".stale, #status:not([data-state=done])")) return ["it is still loading"];
  const subject = one(look === "plane" ? "[data-plot=plane]" : `#${look}-panel`);
  if (!subject) return ["there is no such chart"];

  const inView = (node) => {
    const { left, right, top, bottom, width } = node.getBoundingClientRect();
    const isInside = width > 0 && Math.min(left, top, innerWidth - right, innerHeight - bottom) > -1;
    return isInside && node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  };
  const size = (node) => parseFloat(getComputedStyle(node).fontSize);
  const fits = (box) => box.scrollHeight <= box.clientHeight + 1 && box.scrollWidth <= box.clientWidth + 1;
  const frames = (subject.matches("[data-plot]") ? [subject] : all("[data-plot]", subject));
  const isDrawn = (frame) => {
    const svg = frame.querySelector(".main-svg")?.getBoundingClientRect();
    return svg && Math.abs(svg.width - frame.clientWidth) + Math.abs(svg.height - frame.clientHeight) < 3;
  };
  const said = all("#lesson-words :is(p, .button)").filter((node) => node.checkVisibility());
  const { round } = JSON.parse(one("#lesson").dataset.place);
  const checks = {
    "the subject is out of view": inView(subject) && scrollY === 0,
    "the subject is too small": Math.min(subject.clientWidth, subject.clientHeight) >= screen.side,
    "the subject is not drawn": frames.every(isDrawn),
    "the subject is cut": frames.length > 0 || fits(subject),
    "its labels are too small": all(".xtick text", subject).every((tick) => size(tick) >= screen.labels),
    "some words are missing": words.every((text) => said.some((node) => node.textContent.includes(text))),
    "some words are out of view": said.every(inView) && fits(one("#lesson-words")),
    "the words are too small": said.every((node) => size(node) >= screen.words),
    "the round is another": !round || one("[data-still]") || Number(one("#round").textContent) === round,
    "the page scrolls sideways": document.documentElement.scrollWidth <= innerWidth,
    "the answer shows": !one(".veiled") || !all("[data-hindsight], .verdict, [data-covered]").some(
      (node) => node.getBoundingClientRect().width && getComputedStyle(node).visibility === "visible"),
  };
  return Object.keys(checks).filter((fault) => !checks[fault]);
}"""


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with Server(lesson_home(tmp_path_factory)) as server:
        yield f"{server.url}/"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("site"), {"LMC_HOME": lesson_home(tmp_path_factory)}
    grid = {"dataset": "heart", "depth": 6, "rounds": 10, "bins": 100}  # the smallest
    flags = [flag for name, value in grid.items() for flag in ("--over", name, "--values", value)]
    with Program("-m", "lmc_dash", "publish", folder, *flags, env=env) as run:
        assert run.process.wait() == 0, run.output
    return (folder / "index.html").as_uri()


def faults_of(page, place, screen):
    step = place.step
    words = [step.reveal if place.answer is not None and step.question else step.text]
    words += [step.question, *step.choices]
    expected = {"lesson": place.name, "step": place.number, "answer": place.answer, "look": place.look}
    expected |= {"words": words, "screen": screen}
    try:
        page.wait_for_function(f"given => ({FAULTS})(given).length === 0", arg=expected, polling=30)
    except TimeoutError:
        return page.evaluate(FAULTS, expected)
    return []


@pytest.mark.parametrize("device", SCREENS)
@pytest.mark.parametrize("host", ["dashboard", "published"])
def test_every_step_shows_its_subject_with_its_words(host, device, new_tab, request):
    address, screen, is_phone = request.getfixturevalue(host), SCREENS[device], device == "phone"
    window = {name: screen[name] for name in ("width", "height")}
    page = new_tab(address, viewport=window, has_touch=is_phone, reduced_motion="reduce").page
    page.goto(f"{address}?lesson={SLIDES[0].name}&step=1{'' if is_phone else '&present=1'}")
    expect(page.locator("#lesson")).to_be_visible()
    for place in SLIDES:
        assert faults_of(page, place, screen) == [], (
            f"{place.name}, step {place.number}, answer {place.answer}"
        )
        if place is SLIDES[-1]:
            break
        if is_phone:
            page.locator("#lesson-next").click(force=True)  # the screen has just been checked
        else:
            page.keyboard.press("PageDown")

// Prints as JSON how long the explorer takes to draw, in seconds, and the size of saved pages. front_ends_suite.cpp runs it.
import { statSync } from "node:fs";
import { join } from "node:path";
import { stdout } from "node:process";
import { button, closim, drawn, explore, inView, scratch } from "../../tests/web/explorer.js";
import { training } from "../../tests/web/scenarios.js";

/** From the user's event to the frame that follows the last change of the page, charts included. */
async function timeToDraw(page, act, ready) {
  await page.evaluate(() => {
    const times = (window.times = {});
    for (const type of ["input", "click"])
      document.addEventListener(type, (event) => (times.start ??= event.timeStamp), {
        capture: true,
        once: true,
      });
    window.observer?.disconnect();
    window.observer = new window.MutationObserver(() =>
      requestAnimationFrame(() => window.setTimeout(() => (times.end = performance.now()))),
    );
    window.observer.observe(document.querySelector("main"), {
      subtree: true,
      childList: true,
      attributes: true,
    });
  });
  await act();
  // The driver's own polling would slow the page down.
  await page.waitForTimeout(1500);
  await ready();
  return page.evaluate(() => (window.times.end - window.times.start) / 1000);
}

const contended = training.replace("1024", "16384").replace("512", "8192");

async function timeChanges(session, scenario) {
  const { page } = await explore(session, scenario);
  const choose = (name, value) => () => page.getByRole("combobox", { name }).selectOption(value);
  const slide = (key) => () => page.getByRole("slider", { name: "Oversubscription" }).press(key);
  const changes = [
    slide("Home"),
    slide("End"),
    choose("Routing", "spray"),
    choose("Planes", "2"),
    choose("Routing", "ecmp"),
    choose("Pipeline stages", "8"),
    choose("Transport", "infiniband"),
    choose("Tiers", "3"),
    choose("Placement", "packed"),
  ];
  const times = [];
  for (const change of changes)
    times.push(
      await timeToDraw(page, change, () =>
        page.locator('.result:not(.outdated)[aria-busy="false"]').waitFor(),
      ),
    );
  return times;
}

async function timePods(session) {
  const { page } = await explore(session, "llama3-405b-131k");
  const times = [];
  for (const pod of [0, 7, 15, 23, 31]) {
    await page.waitForTimeout(1000);
    times.push(
      await timeToDraw(
        page,
        () => drawn(page, `pod ${pod} (`).click(),
        () => inView(page, `pod/${pod}`),
      ),
    );
    await button(page, "Whole fabric").click();
    await inView(page, "fabric");
  }
  return times;
}

function pageBytes(session, args) {
  const file = join(scratch(session), "page.html");
  closim([...args, "--html", file]);
  return statSync(file).size;
}

async function alone(measure) {
  const cleanups = [];
  try {
    return await measure({ after: (cleanup) => cleanups.unshift(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

const pages = [
  ["run", "tiny"],
  ["run", "meta-24k"],
  ["run", "llama3-405b-131k"],
  ["run", "mrc-131k"],
  ["goodput", "nvl72-9k"],
  ["size", "10k-racks"],
];
stdout.write(
  JSON.stringify({
    change_s: await alone((session) => timeChanges(session, training)),
    large_change_s: await alone((session) => timeChanges(session, contended)),
    pod_s: await alone(timePods),
    page_bytes: await alone((session) => pages.map((args) => pageBytes(session, args))),
  }),
);

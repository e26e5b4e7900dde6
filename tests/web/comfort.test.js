// The editor's marks, what a reload keeps, and where the keyboard's focus goes.
import assert from "node:assert/strict";
import test from "node:test";
import { button, clickLine, command, editor, explore, shows, tab } from "./explorer.js";
import { training } from "./scenarios.js";

test("the editor marks an open quote and each warning in place, with a tooltip on top", async (t) => {
  const { page } = await explore(t, "tiny", { width: 1280, height: 800 });
  assert.ok((await page.locator(".cm-editor").boundingBox()).height > 350);
  await editor(page).fill(
    'fabric: {gpus: 8}\nname: "mine\njobs: [{collective: {op: allreduce, size: 1MB}}]\n',
  );
  await shows(page, ".failure", "tiny.yaml:2:7");
  await shows(page, ".cm-lintRange-error", "mine");
  await editor(page).fill("fabric: {gpus: 8}\njobs: [{training: {model: llama3-405b, tp: 8}}]\n");
  await shows(page, ".cm-lintRange-warning", "jobs");
  await page.locator(".cm-lintRange-warning").hover();
  await shows(page, ".cm-tooltip-hover", "does not fit GPU memory");
  const onTop = await page.locator(".cm-tooltip-hover").evaluate((tip) => {
    const { right, top } = tip.getBoundingClientRect();
    return tip.contains(document.elementFromPoint(right - 5, top + 5));
  });
  assert.ok(onTop);
});

test("a reload keeps the tab, the lesson and the sweep", async (t) => {
  const { page } = await explore(t);
  await tab(page, "Lessons");
  await button(page, /^4\./).click();
  await tab(page, "Sweep");
  await page.getByLabel("Values 1").fill("2,8");
  await button(page, "Run the sweep").click();
  const answer = await shows(page, ".answer", "fastest");
  await page.reload();
  assert.equal(await shows(page, ".answer", "fastest"), answer);
  assert.equal(await page.getByLabel("Values 1").inputValue(), "2,8");
  await tab(page, "Lessons");
  await shows(page, '[aria-current="true"]', /^4\./);
});

test("the focus stays near, and a hint or a job stays with its scenario", async (t) => {
  const { page } = await explore(t, training.replace("1024", "256"));
  const pressKeepingFocus = async (name, then) => {
    await button(page, name).first().press("Enter");
    await then();
    await page.waitForFunction(() => document.querySelector("main").contains(document.activeElement));
  };
  await page.getByLabel("Kind").selectOption("collective");
  await command(page, "collective");
  await tab(page, "MIG");
  await button(page, "Configure").first().click();
  await page.getByRole("dialog").getByRole("spinbutton").first().fill("1");
  await button(page.getByRole("dialog"), "Save").click();
  await pressKeepingFocus("Revert", () => button(page, "Revert").waitFor({ state: "detached" }));
  await tab(page, "Lessons");
  const predict = async () => {
    await page.getByRole("radio").first().check();
    await page.keyboard.press("Enter");
    await shows(page, ".verdict", "prediction");
    assert.ok(await page.evaluate(() => document.querySelector(".lesson").contains(document.activeElement)));
  };
  await predict();
  await pressKeepingFocus("Next lesson", () => shows(page, '[aria-current="true"]', /^2\./));
  await predict();
  await button(page, "Open in the explorer").click();
  await button(page, "Dismiss").waitFor();
  await button(page, "Examples").click();
  await button(page, /^tiny/).click();
  await command(page, "run tiny");
  assert.equal(await button(page, "Dismiss").count(), 0);
  await page.getByLabel("Kind").selectOption("training");
  assert.doesNotMatch(await command(page, "training"), /global_batch: 512/);
});

test("a flow's panel follows Time, and a canceled move is taken back", async (t) => {
  const { page } = await explore(t);
  await clickLine(page, "leaf0 - spine0");
  await button(page.locator(".panel"), /gpu\d > /)
    .first()
    .click();
  const whole = await shows(page, ".panel", "sends");
  const time = page.getByRole("slider", { name: "Time" });
  await page.route("**/api/wait", (route) =>
    route.fulfill({ json: { progress: { text: "counting", done: 0 } } }),
  );
  await time.press("ArrowRight");
  await button(page, "Cancel").click();
  await shows(page, ".status", "Canceled");
  await page.unrouteAll({ behavior: "wait" });
  assert.equal(await time.inputValue(), "0");
  await shows(page, ".time", "whole run");
  await time.press("ArrowRight");
  await shows(page, ".time", /^Time0 \w+ to /);
  assert.notEqual(await shows(page, ".panel", "sends"), whole);
});

// The page shows what the scenario is, and typing gives what was typed.
import assert from "node:assert/strict";
import test from "node:test";
import {
  button,
  clickLine,
  command,
  controlsAnswered,
  editor,
  explore,
  savedScenario,
  shows,
  tab,
} from "./explorer.js";
import { training } from "./scenarios.js";

test("auto does not claim a number that was set by hand", async (t) => {
  const { page } = await explore(t, training);
  const planes = page.getByRole("combobox", { name: "Planes" });
  await planes.selectOption("2");
  await command(page, "planes");
  await controlsAnswered(page);
  assert.equal(await planes.getByRole("option").first().innerText(), "1 (auto)");
});

test("uneven uplinks are not called even", async (t) => {
  const { page } = await explore(t);
  await page.getByRole("slider", { name: "Oversubscription" }).press("Home");
  await page.getByRole("combobox", { name: "Routing" }).selectOption("ecmp");
  await command(page, "ecmp");
  await clickLine(page, "leaf0 - spine0");
  assert.doesNotMatch(await shows(page, ".panel", "working uplinks"), /evenly/);
});

test("a field that is filled and emptied leaves the scenario as it was", async (t) => {
  const { page } = await explore(t, training);
  await tab(page, "Goodput");
  const field = page.getByRole("textbox", { name: "Checkpoint every" });
  await field.fill("1h");
  assert.match(await savedScenario(page), /operations/);
  await field.fill("");
  assert.doesNotMatch(await savedScenario(page), /operations/);
});

test("among the lessons, Save and Pin take the lesson's scenario", async (t) => {
  const { page } = await explore(t);
  await tab(page, "Lessons");
  assert.match(await savedScenario(page), /name: swap/);
  await button(page, "Pin").click();
  await tab(page, /^Compare/);
  await page.getByRole("group", { name: "one-switch" }).waitFor();
});

test("MIG shows a mistake as it is", async (t) => {
  const { page } = await explore(t);
  await editor(page).fill("fabric: {gpsu: 8}");
  await tab(page, "MIG");
  assert.doesNotMatch(await shows(page, ".failure", "gpsu"), /sliced/);
});

test("Enter after a whole value makes a new line, and Tab indents", async (t) => {
  const { page } = await explore(t);
  await editor(page).fill("fabric:\n  gpus: 8\n  host: ");
  await editor(page).pressSequentially("dgx-h10");
  await page.getByRole("option", { name: "dgx-h100" }).and(page.locator("li")).waitFor();
  await editor(page).pressSequentially("0");
  await page.locator(".cm-tooltip-autocomplete").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await page.keyboard.type("# end");
  await page.keyboard.press("Tab");
  assert.equal(await savedScenario(page), "fabric:\n  gpus: 8\n  host: dgx-h100\n    # end");
});

test("a sweep says first that its points failed", async (t) => {
  const { page } = await explore(t);
  await tab(page, "Sweep");
  await page.getByLabel("Key 1").fill("fabric.planes");
  await page.getByLabel("Key 2").fill("");
  await button(page, "Run the sweep").click();
  await shows(page, ".answer", /^3 of 4 points failed/);
});

test("designs that do different work are not ranked by their times", async (t) => {
  const { page } = await explore(t);
  await button(page, "Pin").click();
  await page.getByLabel("Size").fill("1MB");
  await button(page, "Pin").click();
  await tab(page, /^Compare/);
  assert.doesNotMatch(await shows(page, ".answer", "different work"), /fastest/);
});

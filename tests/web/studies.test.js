// Remedies, packets, sweeps, goodput and comparisons, each against its command.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { assertShowsReport, button, command, downloaded, explore, runShown, shows, tab } from "./explorer.js";
import { incast, training } from "./scenarios.js";

const chart = (page, name) => page.getByRole("img", { name });

test("a step has its timeline, and a remedy that is applied gives the time that it promised", async (t) => {
  const { page, folder } = await explore(t, training);
  await chart(page, "Job pretrain").getByText("rank 24").waitFor();
  assert.match(await shows(page, ".legend", "forward"), /backward[^]*pipeline traffic/);
  await button(page, "Try remedies").click();
  await assertShowsReport(page, runShown(await command(page, "--what-if"), folder));
  const best = page.getByRole("region", { name: "Remedies" }).getByRole("row").nth(1);
  const promised = await best.getByRole("cell").nth(1).innerText();
  await button(best, "Apply").click();
  await command(page, /--set(?!.*what-if)/);
  await shows(page, ".answer", `takes ${promised}`);
  await shows(page, ".editor", "# at the leaves");
});

test("a packet run shows its queues, pauses and congestion trees", async (t) => {
  const { page, folder } = await explore(t, incast);
  const report = runShown(await command(page), folder);
  assert.match(report, /[1-9][\d,]* pause frames[^]*Congestion trees/);
  await assertShowsReport(page, report);
  await chart(page, "Queues over time").waitFor();
  await page.locator(".blamed button").first().click();
  assert.match(await shows(page, ".panel", "31 flows"), /Its queue stopped/);
});

test("a sweep shows its frontier, and a point opens as a run", async (t) => {
  const { page, folder } = await explore(t);
  await tab(page, "Sweep");
  await page.getByLabel("Values 2").fill("spray");
  await page.keyboard.press("Enter");
  await assertShowsReport(page, runShown(await command(page, "sweep"), folder));
  await shows(page, ".answer", "The fastest point is 8 uplinks for each leaf and spray routing, at 30 ms");
  await chart(page, "Cost against time").locator(".points circle").first().click();
  await shows(page, ".chosen", "--set fabric.levels.0.up=1");
  await button(page, "Open this point").click();
  await shows(page, ".answer", "takes 128 ms");

  await tab(page, "Sweep");
  await button(page.getByRole("row").nth(3), "Open").press("Enter");
  await shows(page, ".answer", "takes 32 ms");
  await tab(page, "Sweep");
  await page.getByLabel("Values 1").fill("1..300");
  await button(page, "Run the sweep").click();
  await shows(page, ".failure", "at most 256 points");
});

test("goodput shows its months", async (t) => {
  const { page, folder } = await explore(t, training.replace("1024", "256"));
  await tab(page, "Goodput");
  await page.getByLabel("Duration").fill("30d");
  await assertShowsReport(page, runShown(await command(page, /goodput.*30d/), folder));
  await chart(page, "Time lost").getByText("Days").waitFor();
});

test("pinned designs stand side by side, and outlast a reload", async (t) => {
  const { page, folder } = await explore(t, training);
  await button(page, "Pin").click();
  await page.getByLabel("Routing").selectOption("spray");
  await button(page, "Pin").click();
  await page.reload();
  await tab(page, "Compare (2)");
  await page.getByLabel("Name").last().fill("sprayed");
  await page.keyboard.press("Enter");
  const shown = await command(page, "sprayed.yaml");
  await shows(page, ".answer", "Choose sprayed.");
  await shows(page, "tr", /^routingecmpspray$/);
  for (const save of await button(page, "Save").all()) {
    const { name, text } = await downloaded(page, () => save.click());
    writeFileSync(join(folder, name), text);
  }
  await assertShowsReport(page, runShown(shown, folder));
  await chart(page, "What a token's cost is made of").waitFor();
  await button(page, "Remove").first().click();
  await shows(page, "main", "needs one more");
});

test("each lesson takes a prediction, and then shows what its explanation says", async (t) => {
  const { page } = await explore(t);
  await tab(page, "Lessons");
  // The right choice of each, from the arithmetic in its explanation.
  const answers = [
    ["20 ms", "20 ms"],
    ["12", "12 switches"],
    ["Three", "3 tiers"],
    ["60 ms", "60 ms"],
    ["Twice as long or more", /[468]0 ms/],
    ["About 80 ms", /8\d[.\d]* ms/],
    ["Under 5%", "longer"],
    ["About 10,000", "10,240 cables"],
    ["About 8,000", /8,\d{3} switches/],
  ];
  for (const [index, [choice, result]] of answers.entries()) {
    await button(page, "Simulate").and(page.locator(":disabled")).waitFor();
    assert.equal(await page.locator(".answer").count(), 0);
    await page.getByRole("radio", { name: choice, exact: true }).check();
    await button(page, "Simulate").click();
    assert.match(await shows(page, ".verdict", result), /was right/);
    if (index + 1 < answers.length) await button(page, "Next lesson").click();
  }
  await button(page, /^4\./).click();
  await page.getByRole("radio").first().check();
  await button(page, "Simulate").click();
  await shows(page, ".verdict", "missed");
  await button(page, "Open in the explorer").click();
  await command(page, "oversubscribed.yaml");
  await shows(page, ".editor", "oversubscription: 3");
  await shows(page, ".status", "distance: 1");
});

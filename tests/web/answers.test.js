// The first screen says what to buy or mend, in plain words.
import assert from "node:assert/strict";
import test from "node:test";
import { button, command, controlsAnswered, explore, savedScenario, shows, tab } from "./explorer.js";
import { training } from "./scenarios.js";

const laptop = { width: 1280, height: 800 };

async function plainAnswer(page, text) {
  const answer = await shows(page, ".answer", text);
  assert.doesNotMatch(answer, /[a-z]\.[a-z]|--|=|\de-\d/);
  const { y, height } = await page.locator(".answer").boundingBox();
  assert.ok(y + height < laptop.height);
}

test("each tab's answer is on its first screen, with no key or flag", async (t) => {
  const { page } = await explore(t, training.replace("1024", "512"), laptop);
  await plainAnswer(page, /To win back up to [\d.]+% of the time, spread each flow[^]*try another seed/);
  await button(page, "Pin").click();
  await button(page, "Try remedies").click();
  await plainAnswer(page, /^[^.]*: that saves [\d.]+% of the time, at no added cost/);
  await tab(page, "Goodput");
  await plainAnswer(page, /^Goodput is[^]*(would gain most|No remedy)/);
  await tab(page, "Sweep");
  await page.getByLabel("Values 1").fill("1,3,[7]");
  await button(page, "Run the sweep").click();
  await plainAnswer(
    page,
    /^Tokens are cheapest with \d:1 oversubscription and spray routing[^]*% less than with/,
  );
  await page.getByLabel("Host").selectOption("dgx-b200");
  await page.getByLabel("Seed", { exact: true }).fill("2");
  await tab(page, /^Compare/);
  await controlsAnswered(page);
  await button(page, "Pin this design").click();
  await plainAnswer(page, /^Choose my/);
  const differences = await page.getByRole("table").first().locator("td:first-child").allInnerTexts();
  assert.ok(
    differences.includes("host") && differences.includes("seed") && differences.length < 6,
    differences,
  );
  assert.doesNotMatch(await page.locator("article").innerText(), /\de-\d/);
});

test("a job that loses time because it is scattered is offered packing", async (t) => {
  const { page } = await explore(t, "superpod-x10");
  await page.getByLabel("Routing").selectOption("ftree");
  await page.getByLabel("Placement").selectOption("random");
  await command(page, /ftree.*random|random.*ftree/);
  await shows(page, ".answer", "pack the job");
  assert.equal(await page.getByRole("row", { name: /^placement .* 0\.0%/ }).count(), 0);
  await button(page, "Try remedies").click();
  assert.match(await shows(page, "tr", "Pack the jobs"), /\s[1-9][\d.]*%/);
});

test("faster NICs add one key to the host", async (t) => {
  const { page } = await explore(
    t,
    "fabric:\n  gpus: 16\n  host: dgx-h100\njobs:\n  - collective: {op: alltoall, size: 1GB}\n",
  );
  await button(page, "Try remedies").click();
  await button(page.getByRole("row", { name: /^Use NICs of 800/ }), "Apply").click();
  await command(page, "800G");
  assert.match(await savedScenario(page), /\n {2}host: \{nic_speed: 800G, base: dgx-h100\}\n/);
});

test("in a narrow window, a control and its effect are in sight together", async (t) => {
  const { page } = await explore(t, "tiny", { width: 640, height: 800 });
  await page.getByLabel("Routing").selectOption("ecmp");
  await command(page, "ecmp");
  for (const part of [page.getByLabel("Routing"), page.locator(".answer")]) {
    const { y, height } = await part.boundingBox();
    assert.ok(y > 0 && y + height < 800);
  }
});

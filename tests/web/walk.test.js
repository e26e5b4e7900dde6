// Seeded random changes of the controls.
import assert from "node:assert/strict";
import test from "node:test";
import { command, controlsAnswered, explore, runShown, shows } from "./explorer.js";
import { training } from "./scenarios.js";

const controls = (page) => page.locator(".controls");
const menu = (page, name) => controls(page).getByLabel(name, { exact: true });

async function settle(page) {
  await controlsAnswered(page);
  await page.locator('.result:not(.outdated)[aria-busy="false"], .failure').first().waitFor();
}

/** A seeded whole number below its argument (Park and Miller). */
function drawing(seed) {
  let state = seed;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

const small = training.replace("1024", "128");
const dragonfly =
  "fabric: {topology: dragonfly_plus, gpus: 128, rails: 1, switch: {ports: 16, port_speed: 400G}}\njobs: [{traffic: {pattern: shift, size: 1MB}}]";

for (const [seed, scenario] of ["tiny", small, dragonfly, "noisy-neighbor"].entries()) {
  test(`fifty changes each give a result that agrees with the controls, with seed ${seed + 1}`, async (t) => {
    const { page, folder } = await explore(t, scenario);
    const draw = drawing(seed + 1);
    await settle(page);
    for (let step = 0; step < 50; step++) {
      // The packet engine would take minutes.
      const all = page
        .locator(".controls :is(select, [type=range]):enabled")
        .and(controls(page).getByLabel(/^(?!Engine)/));
      const control = all.nth(draw(await all.count()));
      const before = await command(page);
      const open = await control
        .locator("option:enabled")
        .evaluateAll((options) => options.map(({ value }) => value));
      const choice = open[draw(open.length || 1)];
      const gpus = await controls(page).getByLabel("GPUs").getAttribute("aria-valuetext");
      if (choice === undefined) await control.press(gpus.length < 3 && draw(2) ? "ArrowRight" : "ArrowLeft");
      else await control.selectOption(choice);
      await page.waitForTimeout(50);
      await settle(page);
      const where = `${choice} after ${before}`;
      assert.deepEqual(await page.locator(".failure").allInnerTexts(), [], where);
      if (choice !== undefined && choice !== "as in the YAML")
        assert.equal(await control.inputValue(), choice, where);
      const { fabric } = JSON.parse(
        runShown(
          (await command(page)).replace(/^closim \w+/, "closim size").replace(" --explain", "") + " --json",
          folder,
        ),
      );
      const shown = async (name) =>
        Number(
          /(\d+)\D*$/.exec(await menu(page, name).evaluate((select) => select.selectedOptions[0].text))[1],
        );
      assert.deepEqual(
        [await shown("Tiers"), await shown("Planes"), await shown("Rails")],
        [fabric.tiers, fabric.planes, fabric.rails],
        where,
      );
    }
  });
}

test("the slider shows the ratio of speeds, and keeps it", async (t) => {
  const { page } = await explore(t, "alibaba-hpn");
  // 128 x 200G over 60 x 400G.
  await shows(page, ".slider", "1.07:1");
  await page.getByRole("slider", { name: "GPUs" }).press("ArrowLeft");
  await command(page, "gpus=8192");
  await settle(page);
  await shows(page, ".slider", "1.07:1");
});

test("any host suits the tiny example, and a switch says what it is", async (t) => {
  const { page } = await explore(t);
  await menu(page, "Host").selectOption("dgx-h100");
  await command(page, "dgx-h100");
  await settle(page);
  assert.equal(await page.locator(".failure").count(), 0);
  assert.equal(
    await menu(page, "Switch").locator('option[value="qm9700"]').textContent(),
    "qm9700 (InfiniBand, 64 x 400 Gb/s)",
  );
});

test("an expert model gets expert traffic, and a dense one comes back", async (t) => {
  const { page } = await explore(t, training);
  await menu(page, "Model").selectOption("mixtral-8x22b");
  await shows(page, "article", "expert-parallel traffic");
  await settle(page);
  assert.equal(await menu(page, "Expert parallel").inputValue(), "8");
  await menu(page, "Model").selectOption("llama3-70b");
  await command(page, /^closim run my.yaml$/);
  await settle(page);
  assert.match(
    await menu(page, "Expert parallel").locator('option[value="2"]:disabled').getAttribute("title"),
    /expert/,
  );
});

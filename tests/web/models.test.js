// Congestion trees, tenants, serving and racks, as the explorer draws them.
import assert from "node:assert/strict";
import test from "node:test";
import {
  assertShowsReport,
  button,
  closim,
  command,
  drawn,
  explore,
  inView,
  runShown,
  shows,
} from "./explorer.js";
import { cloud, incast, training } from "./scenarios.js";

for (const engine of ["flow", "packet"]) {
  test(`a congestion tree of the ${engine} engine grows from its root to its victims`, async (t) => {
    // The incast fills the link to host 0. The other job's flow goes to its neighbor, over the same spine.
    const { page, folder } = await explore(
      t,
      `engine: ${engine}
fabric: {gpus: 12, host: {gpus: 1, nics: 1, nic_speed: 400G}, switch: {ports: 8, port_speed: 400G}, levels: [{down: 4, up: 4}, {down: 3}]}
network: {routing: spray, packet: {congestion_control: none}}
jobs:
  - {traffic: {pattern: incast, size: 20MB, ranks: 7}, placement: {hosts: "host[0,4-6,8-10]"}}
  - {traffic: {pattern: incast, size: 20MB, ranks: 2}, placement: {hosts: "host[1,7]"}}
`,
    );
    const [tree] = JSON.parse(closim(["run", "my.yaml", "--json"], folder)).congestion.trees;
    assert.equal(tree.to, "host0/nic0");
    await button(page, "Show it spread").first().click();
    await shows(
      page,
      ".growth",
      `stopped ${tree.links_paused} links, and held back flows that never cross it, from 1 host`,
    );
    const counts = async () => [
      await page.locator(".tree .stopped").count(),
      await page.locator(".tree .victim").count(),
    ];
    assert.deepEqual(await counts(), [tree.links_paused, 1]);
    await page.getByRole("slider", { name: "Time" }).press("Home");
    await shows(page, ".growth", "no link has stopped");
    assert.deepEqual(await counts(), [0, 0]);
    assert.equal(await page.locator(".tree .root").count(), 1);
    await page.getByRole("slider", { name: "Time" }).press("ArrowRight");
    await shows(page, ".growth", "By ");
    const [first] = await counts();
    assert.ok(first > 0 && first < tree.links_paused);
    await button(page, "Play").click();
    await shows(page, ".growth", `stopped ${tree.links_paused} links`);
    await button(page, "Show loads").click();
    await shows(page, ".legend", "Load of the busiest link");
  });
}

test("tenants have a tab, with the floor by job and a way into the worst moment", async (t) => {
  const { page, folder } = await explore(t, cloud);
  await button(page, "See what its tenants get").click();
  const shown = await command(page, "closim tenants");
  await assertShowsReport(page, runShown(shown, folder));
  const { worst } = JSON.parse(runShown(`${shown} --json`, folder)).tenants;
  await shows(page, ".answer", `The worst tenant is ${worst.job},`);
  assert.match(
    await page.getByLabel("In black").locator("option").first().innerText(),
    new RegExp(`^${worst.job},`),
  );
  // A rack of four hosts has 32 GPUs.
  const gpus = await page
    .locator('.floor [data-job="0"][fill="#000"]')
    .evaluateAll((parts) =>
      parts.map(
        (part) => (32 * part.getBBox().height) / part.parentNode.querySelector("rect").getBBox().height,
      ),
    );
  assert.equal(Math.round(gpus.reduce((sum, each) => sum + each)), worst.gpus);
  await button(page, "Open the worst moment").click();
  await command(page, "closim run my-worst.yaml");
  await shows(page, ".answer", `Job ${worst.job} takes`);
});

test("serving shows its percentiles, and packets their pauses and drops, with the answer", async (t) => {
  const { page } = await explore(
    t,
    `fabric: {gpus: 16, host: dgx-h100}
jobs:
  - inference: {model: llama3-70b, decode: {gpus: 8}, requests: {input: 1024, output: 64, concurrency: 8, count: 32}}
`,
  );
  await shows(page, ".figures", /first token, at the 99th percentile[^]*later token, at the 99th/);
  await page.getByRole("textbox", { name: "Scenario YAML" }).fill(incast);
  await shows(page, ".figures", /pause frames0 packets dropped/);
});

test("a rack opens to its elevation, and a GPU is found by its name", async (t) => {
  const { page } = await explore(t, training);
  await page.locator(".floor .hosts").first().click();
  await inView(page, "rack/0");
  // The catalog's DGX H100 is 8 units high, and four share a rack.
  const hosts = page.locator('.elevation [data-kind="host"]');
  assert.deepEqual(await hosts.locator("span").allInnerTexts(), ["U25", "U17", "U9", "U1"]);
  await button(hosts, /^host2:/).click();
  await inView(page, "host/2");
  await button(page, /^Elevation of rack/).click();
  await shows(page, ".elevation", "host3");
  await page.locator(".floor .switches").first().click();
  await button(page.locator('.elevation [data-kind="switch"]').first(), /./).click();
  await shows(page, ".panel", "It stands in rack");
  await page.getByRole("searchbox").fill("host3/gpu5");
  await page.keyboard.press("Enter");
  await shows(page, ".panel h3", "host3/nic5");
});

test("a pod's racks have labels, and no two labels touch", async (t) => {
  const { page } = await explore(t, "fabric: {gpus: 8192, host: dgx-h100, switch: qm9700}", { width: 1280 });
  await shows(page, ".figures", "1,024 cables from each pod");
  await drawn(page, "pod 1 (").click();
  await inView(page, "pod/1");
  const labels = await page
    .locator(".drawing .labels text:not(.tier)")
    .evaluateAll((all) =>
      all.filter((text) => text.textContent).map((text) => text.getBoundingClientRect().toJSON()),
    );
  const racks = await page.locator('.drawing [data-part^="view:rack"]').first().boundingBox();
  assert.ok(labels.filter(({ bottom }) => bottom > racks.y).length >= 4);
  for (const label of labels)
    assert.ok(
      !labels.some((other) => other.y === label.y && other.left > label.left && other.left < label.right + 3),
    );
});

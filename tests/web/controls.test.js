// The controls, the editor, and what the browser keeps.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import {
  assertShowsReport,
  button,
  closim,
  command,
  controlsAnswered,
  downloaded,
  explore,
  runShown,
  serve,
  shows,
  editor,
} from "./explorer.js";
import { markup, training } from "./scenarios.js";

const choice = (page, name) => page.getByRole("combobox", { name, exact: true });
const slider = (page, name) => page.getByRole("slider", { name, exact: true });

async function typeAtEnd(page, text) {
  await editor(page).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(text);
}

test("it opens on a run of the tiny example, and the gallery has others", async (t) => {
  const { page } = await explore(t);
  await shows(page, ".answer", "takes 64 ms");
  await assertShowsReport(page, closim(["run", "tiny"]));
  await button(page, "Examples").click();
  await button(page, /^superpod-x10/).click();
  await assertShowsReport(page, runShown(await command(page, "superpod-x10")));
  await button(page, "Undo").click();
  await command(page, /^closim run tiny$/);
});

test("each control changes the YAML, and the page, the command and the saved file agree", async (t) => {
  const { page, folder } = await explore(t, training);
  const changes = [
    [() => slider(page, "GPUs").press("ArrowLeft"), "fabric.gpus=512 --set jobs.0.training.global_batch=256"],
    [() => slider(page, "Oversubscription").press("End"), "fabric.oversubscription=7"],
    [() => choice(page, "Tiers").selectOption("3"), "fabric.tiers=3"],
    [() => choice(page, "Planes").selectOption("2"), "fabric.planes=2"],
    [() => choice(page, "Routing").selectOption("spray"), "network.routing=spray"],
    [() => choice(page, "Transport").selectOption("infiniband"), "network.transport=infiniband"],
    [() => choice(page, "Placement").selectOption("fragmented"), "placement=fragmented"],
    [() => choice(page, "Pipeline stages").selectOption("8"), "training.pp=8"],
    [() => choice(page, "Kind").selectOption("collective"), "op: allreduce"],
    [() => page.getByLabel("Size").pressSequentially("x"), undefined],
    [() => page.getByLabel("Size").fill("64MB"), "size: 64MB"],
  ];
  for (const [change, setting] of changes) {
    await change();
    if (setting) await assertShowsReport(page, runShown(await command(page, setting), folder));
    else await shows(page, ".failure", "size");
  }
  const saved = await downloaded(page, () => button(page, "Save scenario").click());
  assert.match(saved.text, /^# Scattered[^]*oversubscription: 7 # at the leaves/);
  writeFileSync(join(folder, "saved.yaml"), saved.text);
  await assertShowsReport(page, closim(["run", "saved.yaml"], folder));
});

test("the tiny example's uplinks follow the slider, with the times worked out by hand", async (t) => {
  const { page } = await explore(t);
  for (const [key, time] of [
    ["Home", "30 ms"],
    ["ArrowRight", "32 ms"],
    ["End", "128 ms"],
  ]) {
    await slider(page, "Oversubscription").press(key);
    await shows(page, ".answer", `takes ${time}`);
  }
  await slider(page, "GPUs").press("ArrowRight");
  await assertShowsReport(page, runShown(await command(page, "fabric.gpus=32")));
});

test("the editor completes keys and values, marks errors in place, and moves the controls", async (t) => {
  const { page } = await explore(t, training);
  const accept = async (option) => {
    await shows(page, ".cm-tooltip-autocomplete [aria-selected]", option);
    // The editor ignores Enter just after the list opens.
    await page.waitForTimeout(200);
    await page.keyboard.press("Enter");
  };
  await typeAtEnd(page, "netw");
  await accept("network");
  await page.keyboard.type("\n  rout");
  await accept("routing");
  await page.keyboard.type("adap");
  await accept("adaptive");
  await command(page, "network.routing=adaptive");
  assert.equal(await choice(page, "Routing").inputValue(), "adaptive");

  await page.keyboard.type("x");
  assert.match(await shows(page, ".failure", "adaptivex"), /^my.yaml:12:\d+: /);
  assert.equal(await shows(page, ".cm-lintRange-error", "adaptivex"), "adaptivex");
  await page.keyboard.type(": [");
  await shows(page, ".controls", "wait until the YAML is valid");
  await button(page, "Discard edits").click();
  await command(page, /^closim run my.yaml$/);
  await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
});

test("a large run shows its progress and can be canceled, and one too large gets its error", async (t) => {
  const { page } = await explore(t);
  await button(page, "Examples").click();
  await button(page, /^10k-racks/).click();
  await page.getByRole("progressbar").waitFor();
  await button(page, "Cancel").click();
  await shows(page, ".status", "Canceled");
  await editor(page).fill("fabric: {gpus: 99000000}");
  await shows(page, ".failure", "8388608");
  await editor(page).fill("fabric: {gpus: 8}");
  await shows(page, ".answer", "8 GPUs needs 1 switch");
});

test("an edit survives a reload and a stopped server", async (t) => {
  const { page, folder, server } = await explore(t, training, { expected: /ERR_CONNECTION|ERR_EMPTY/ });
  await choice(page, "Routing").selectOption("spray");
  await page.reload();
  await command(page, "network.routing=spray");
  await controlsAnswered(page);

  await server.stop();
  await choice(page, "Placement").selectOption("packed");
  await shows(page, ".failure", "The server does not answer");
  assert.match((await downloaded(page, () => button(page, "Save scenario").click())).text, /packed[^]*spray/);
  await page.goto((await serve(t, ["my.yaml"], { cwd: folder, port: server.port })).address);
  await command(page, "placement=packed");

  writeFileSync(join(folder, "my.yaml"), training.replace("1024", "2048"));
  await page.reload();
  await shows(page, ".status", "has changed since you edited it");
  await command(page, "fabric.gpus=1024");
  await button(page, "Discard edits").click();
  await shows(page, ".answer", "2,048 GPUs");
});

test("names stay text, on the page and in the command", async (t) => {
  const { page, folder } = await explore(t, "tiny");
  const name = `${markup} $(touch x) 'y'`;
  await editor(page).fill(
    `fabric: {gpus: 16}\njobs: [{name: "${name}", traffic: {pattern: shift, size: 1MB}}]`,
  );
  await shows(page, ".answer", name);
  assert.equal(await page.locator("img").count(), 0);
  assert.ok(runShown(await command(page, "touch"), folder).includes(name));
});

test("edits outlast another example, another browser tab and another path to the file", async (t) => {
  const { page, folder, server } = await explore(t, training, { expected: /ERR_CONNECTION|ERR_EMPTY/ });
  const other = await page.context().newPage();
  await other.goto(server.address);
  await choice(page, "Routing").selectOption("spray");
  await button(other, "Pin").click();
  await button(page, "Compare (1)").waitFor();
  await button(page, "Examples").click();
  await button(page, /^tiny/).click();
  await command(page, "run tiny");
  await other.close();
  await server.stop();
  await page.goto((await serve(t, [join(folder, "my.yaml")], { port: server.port })).address);
  await command(page, "run tiny");
  await button(page, "Examples").click();
  await button(page, /^my /).click();
  await command(page, `${folder}/my.yaml --set network.routing=spray`);
});

test("controls keep what they need not change, and say what they remove", async (t) => {
  const { page } = await explore(t);
  // With four leaves, each sends 8 x 24 x 50 MB over its two uplinks.
  await slider(page, "GPUs").press("ArrowRight");
  await shows(page, ".answer", "takes 96 ms");
  await slider(page, "GPUs").press("ArrowLeft");
  await choice(page, "Kind").selectOption("traffic");
  await choice(page, "Kind").selectOption("collective");
  await command(page, /^closim run tiny$/);
  await choice(page, "Planes").selectOption("2");
  await shows(page, ".answer", "takes 32 ms");
  await choice(page, "Tiers").selectOption("3");
  await shows(page, ".status", "also removed fabric.levels");

  await editor(page).fill(`fabric: {gpus: 256}
network:
jobs:
  - collective: &same {op: allreduce, size: 1MB, ranks: 32}
  - collective: *same
faults:
  - {link: 0, speed: 50%} # the first
  - {link: 2, speed: 50%} # the second
`);
  await choice(page, "Kind").selectOption("traffic");
  await button(page, "Remove").first().click();
  await assertShowsReport(page, runShown(await command(page, /permutation.*faults=\[{link: 2/)));
  assert.match(
    await editor(page).innerText(),
    /collective: {op: allreduce[^#]*link: 2, speed: 50%} # the second/,
  );
  await typeAtEnd(page, "economics:\nyears: 3");
  await command(page, "economics.years=3");
});

test("a small run does not wait for a canceled one that is slow to stop", async (t) => {
  const { page } = await explore(t);
  await editor(page).fill("{fabric: {gpus: 32768, switch: qm9700}, network: {routing: dfsssp}}");
  await page.getByRole("progressbar").waitFor();
  await button(page, "Discard edits").click();
  await command(page, /^closim run tiny$/);
});

// A page that is saved to be sent, and printed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import {
  browse,
  button,
  closim,
  command,
  downloaded,
  explore,
  inView,
  scratch,
  shows,
  tab,
} from "./explorer.js";
import { training } from "./scenarios.js";

const small = training.replace("1024", "128");

test("each tab saves its page, with its command and the version", async (t) => {
  const { page } = await explore(t, small);
  const check = async (name) => {
    const shown = await command(page, `closim ${name}`);
    const { text } = await downloaded(page, () => button(page, "Save page").click());
    const sent = await browse(t, pathToFileURL(join(scratch(t, { "sent.html": text }), "sent.html")).href);
    assert.equal(await shows(sent, ".answer", ""), await shows(page, ".answer", ""));
    assert.match(await shows(sent, ".note", shown), /closim \d+\.\d+\.\d+/);
    await shows(sent, ".subject", /128 GPUs.*tomahawk4 switch.*llama3-70b/);
    return sent;
  };
  await inView(await check("run"), "fabric");
  await tab(page, "Goodput");
  await check("goodput");
  await tab(page, "Sweep");
  await button(page, "Run the sweep").click();
  await check("sweep");
  await tab(page, "Compare");
  await button(page, "Pin this design").click();
  await button(page, "Pin this design").click();
  await check("compare");
});

const squeezed = (text) => text.replaceAll(/\s/g, "");

for (const args of [
  ["run", "my.yaml", "--what-if"],
  ["size", "superpod-x10"],
  ["goodput", "my.yaml"],
  ["tenants", "my.yaml", "--set", "tenants.duration=1d"],
  [
    "sweep",
    "my.yaml",
    "--vary",
    "fabric.oversubscription=1,7",
    "--vary",
    "network.routing=ecmp,spray",
    "--seeds",
    "2",
  ],
  ["design", "my.yaml"],
  ["compare", "my.yaml", "transports"],
]) {
  test(`the page of closim ${args[0]} prints whole on A4 and Letter`, async (t) => {
    const folder = scratch(t, { "my.yaml": small });
    closim([...args, "--html", "page.html"], folder);
    const page = await browse(t, pathToFileURL(join(folder, "page.html")).href);
    await shows(page, ".note", `closim ${args.join(" ")}`);
    if (args[0] === "run" || args[0] === "size") await inView(page, "fabric");
    const wanted = await page.locator("tr > :last-child, .drawing svg text").allTextContents();
    assert.ok(wanted.length > 0);
    for (const format of ["A4", "Letter"]) {
      const input = await page.pdf({ format, margin: { left: "1cm", right: "1cm" } });
      const printed = squeezed(execFileSync("pdftotext", ["-raw", "-", "-"], { input, encoding: "utf8" }));
      assert.deepEqual(
        wanted.filter((text) => !printed.includes(squeezed(text))),
        [],
      );
    }
  });
}

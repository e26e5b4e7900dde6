// The main paths, in Firefox.
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { button, closim, command, drawn, editor, explore, inView, shows, tab } from "./explorer.js";

test("Firefox changes a scenario, walks the map, and shows each tab and a saved page", async (t) => {
  const { page, folder } = await explore(t, "tiny", { using: "firefox", expected: /^it asks for file:/ });
  await button(page, "Pin").click();
  await page.getByRole("slider", { name: "Oversubscription" }).press("Home");
  await shows(page, ".answer", "takes 30 ms");
  await drawn(page, "leaf0:").click();
  await shows(page, ".panel", "It stands in rack");
  await page.getByRole("slider", { name: "Time" }).press("End");
  await shows(page, ".time", "to 30 ms");
  await tab(page, /^Compare/);
  await button(page, "Pin this design").click();
  await shows(page, ".answer", "The fastest is tiny-2");
  await tab(page, "Sweep");
  await button(page, "Run the sweep").click();
  await page.getByRole("img", { name: /^Cost against time/ }).waitFor();
  await tab(page, "Goodput");
  await shows(page, ".answer", "Goodput is");
  await tab(page, "Lessons");
  await page.getByRole("radio", { name: "20 ms", exact: true }).check();
  await button(page, "Simulate").click();
  await shows(page, ".verdict", "was right");
  await tab(page, "MIG");
  await editor(page).fill(
    "{fabric: {gpus: 64}, tenants: {samples: 2, mix: [{gpus: 16, lasts: 1d, collective: {op: allreduce, size: 1MB}}]}}",
  );
  await page.getByRole("group", { name: "GPU 7" }).waitFor();
  await tab(page, "Tenants");
  await command(page, "closim tenants");
  await page.locator(".floor .hosts").first().click();
  await shows(page, ".elevation", "host0");

  closim(["run", "noisy-neighbor", "--html", "page.html"], folder);
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  await inView(page, "fabric");
  await button(page, "Show it spread").click();
  await shows(page, ".growth", "held back");
});

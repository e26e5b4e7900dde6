// By keyboard, in a half-width window, and by the rules that axe-core checks.
import assert from "node:assert/strict";
import test from "node:test";
import { button, command, explore, inView, shows, webPackage } from "./explorer.js";
import { training } from "./scenarios.js";

async function tabTo(page, locator) {
  for (let presses = 0; presses < 80; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail("the Tab key never gets there");
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("the keyboard alone changes a control, fails a link and opens a host", async (t) => {
  const { page } = await explore(t);
  await tabTo(page, page.getByRole("slider", { name: "Oversubscription" }));
  await press(page, "Home");
  await shows(page, ".answer", "takes 30 ms");
  const drawing = page.getByRole("listbox", { name: "The fabric" });
  await tabTo(page, drawing);
  await press(page, "ArrowUp", "ArrowUp", "ArrowUp", "Enter");
  await shows(page, ".panel h3", /leaf0 port \d+ > spine/);
  await tabTo(page, button(page, "Fail"));
  await press(page, "Enter");
  await command(page, "faults");
  await tabTo(page, drawing);
  await press(
    page,
    "ArrowDown",
    "ArrowDown",
    "ArrowDown",
    ...Array(8).fill("ArrowLeft"),
    "ArrowRight",
    "Enter",
  );
  await inView(page, "host/1");
});

test("every view fits a half-width window, and passes axe-core", async (t) => {
  const { page } = await explore(t, training.replace("1024", "256"), { width: 683 });
  await page.evaluate(webPackage("axe-core").source);
  const check = async (view) => {
    await page.waitForTimeout(300);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 683, view);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a"] }),
    );
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${view}: ${id} at ${nodes[0].html.slice(0, 200)}`),
      [],
    );
  };
  await page.locator(".blamed button").first().click();
  await check("Run");
  await button(page, "Pin").click();
  await button(page, "Pin").click();
  const views = [
    [
      "Sweep",
      () =>
        button(page, "Run the sweep")
          .click()
          .then(() => command(page, "sweep")),
    ],
    ["Goodput", () => command(page, "goodput")],
    ["Compare (2)", () => command(page, "compare")],
    ["Lessons", () => shows(page, ".lesson", "One switch")],
    ["MIG", () => button(page, "Configure every GPU").click()],
  ];
  for (const [view, fill] of views) {
    await button(page.getByRole("navigation", { name: "Views" }), view).click();
    await fill();
    await check(view);
  }
});

// Starts closim serve and a browser for the tests and the benchmark. CLOSIM_PROGRAM names the program.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { createInterface } from "node:readline";
import { clearTimeout, setTimeout } from "node:timers";
import { URL } from "node:url";

/** Loads one of the packages that are installed for the front end. */
export const webPackage = createRequire(new URL("../../tools/web/package.json", import.meta.url));
const { chromium, _bidiFirefox } = webPackage("playwright-core");

const program = env.CLOSIM_PROGRAM;

const endings = new WeakMap();

/** Undoes things in the reverse of their order, so that no page outlives its server. All run, even if one fails. */
function atEnd(t, undo) {
  if (!endings.has(t)) t.after(() => endings.get(t)());
  const earlier = endings.get(t);
  endings.set(t, () => Promise.resolve().then(undo).finally(earlier));
}

/** A folder that goes when the test ends, with these files in it. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "closim-"));
  atEnd(t, () => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function closim(args, cwd) {
  return execFileSync(program, [...args, "--quiet"], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1e8,
  });
}

/** Runs a command as the explorer shows it, through a shell. */
export function runShown(command, cwd) {
  const script = `closim() { "$0" "$@" --quiet; }; ${command}`;
  return execFileSync("sh", ["-c", script, program], { cwd, encoding: "utf8", stdio: "pipe" });
}

export async function serve(t, args = [], { cwd, port = 0 } = {}) {
  const server = spawn(program, ["serve", ...args, "--port", String(port)], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const stop = () => (server.kill(), ended);
  atEnd(t, stop);
  const [address] = await Promise.race([
    once(createInterface(server.stdout), "line"),
    ended.then(() => assert.fail("the server ended")),
  ]);
  return { address, pid: server.pid, port: Number(/:(\d+)/.exec(address)[1]), stop };
}

const onPath = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

/** Neither looks up any name. Firefox is driven over WebDriver BiDi, which its stock build speaks. */
const browsers = {
  chromium: () =>
    chromium.launch({
      executablePath: env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    }),
  firefox: () =>
    _bidiFirefox.launch({
      executablePath: onPath("firefox-esr"),
      channel: "moz-firefox",
      firefoxUserPrefs: { "network.dns.forceResolve": "127.0.0.1" },
    }),
};

const running = new Map();

/** A browser takes long to start, so tests share it, each with a profile of its own. It ends once none has used it for a while. */
async function newProfile(using, options) {
  const idleMs = 1500;
  if (!running.has(using)) running.set(using, { browser: await browsers[using](), users: 0 });
  const shared = running.get(using);
  clearTimeout(shared.ending);
  shared.users++;
  const context = await shared.browser.newContext(options);
  const end = () => {
    running.delete(using);
    void shared.browser.close();
  };
  const close = async () => {
    await context.close();
    shared.users--;
    if (shared.users === 0) shared.ending = setTimeout(end, idleMs);
  };
  return { context, close };
}

/** The test fails on any error in the console, and on any request for something but the page's own server. */
export async function browse(
  t,
  address,
  { width = 1440, height = 900, expected = /^$/, using = "chromium" } = {},
) {
  const { context, close } = await newProfile(using, { viewport: { width, height } });
  const page = await context.newPage();
  const errors = [];
  page.on(
    "console",
    (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()),
  );
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "request",
    (request) =>
      request.url().startsWith(address.replace(/[0-9a-f]{32}\/$/, "")) ||
      errors.push(`it asks for ${request.url()}`),
  );
  atEnd(t, async () => {
    await close();
    assert.deepEqual(
      errors.filter((error) => !expected.test(error)),
      [],
    );
  });
  page.setDefaultTimeout(60_000);
  await page.goto(address);
  return page;
}

/** The explorer on an example or on a scenario's text, once that has run. */
export async function explore(t, scenario = "tiny", options = {}) {
  const isText = scenario.includes(":");
  const folder = scratch(t, isText ? { "my.yaml": scenario } : {});
  const server = await serve(t, [isText ? "my.yaml" : scenario], { cwd: folder });
  const page = await browse(t, server.address, options);
  await page.locator(".answer").waitFor();
  return { page, folder, server };
}

export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });

/** Waits until the element has this text, and returns all its text. */
export async function shows(page, selector, text) {
  const found = page.locator(selector).filter({ hasText: text }).first();
  await found
    .waitFor()
    .catch(async () =>
      assert.fail(`${selector} lacks ${text}: ${await page.locator(selector).allInnerTexts()}`),
    );
  return found.evaluate((element) => element.innerText ?? element.textContent);
}

/** Waits for the result whose command has this text, and returns that command. */
export const command = (page, text = "closim") =>
  shows(page, '.result[aria-busy="false"] .command code', text);

/** The server lists the controls apart from the run, so either may come first. */
export const controlsAnswered = (page) => page.locator('.controls[aria-busy="false"]').waitFor();

export const inView = (page, id) => page.locator(`.drawing svg[data-view="${id}"]`).waitFor();

/** The box or the line whose description starts so. */
export const drawn = (page, start) => page.locator(`.drawing [aria-label^="${start}"]`);

/** A real click on a line, near its lower end, where no other crosses it. */
export async function clickLine(page, start) {
  const line = drawn(page, start).locator(".reach");
  await line.scrollIntoViewIfNeeded();
  const [x, y] = await line.evaluate((path) => {
    const point = path.getPointAtLength(0.2 * path.getTotalLength()).matrixTransform(path.getScreenCTM());
    return [point.x, point.y];
  });
  await page.mouse.click(x, y);
}

export async function downloaded(page, click) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** Every word and number of the terminal's report must be on the page, but for its pictures and its own run time. */
export async function assertShowsReport(page, report) {
  const squeeze = (text) => text.replace(/\s+/g, "");
  const shown = squeeze(await page.locator("article").innerText());
  const lines = report
    .replace(/^Simulated [^]*?memory\./m, "")
    .replace(/^(Goodput of the first seed|GPUs in use|Time that the fabric adds)[^]*?\n\n/gm, "")
    .split("\n")
    .filter((line) => !/^(Scenario|Wrote|--seeds| {2}--output) /.test(line));
  assert.ok(lines.length > 5);
  assert.deepEqual(
    lines.filter((line) => !shown.includes(squeeze(line.replace(/#+$/, "")))),
    [],
  );
}

export const editor = (page) => page.getByRole("textbox", { name: "Scenario YAML" });
export const tab = (page, name) => button(page.getByRole("navigation", { name: "Views" }), name).click();
export const savedScenario = async (page) =>
  (await downloaded(page, () => button(page, "Save scenario").click())).text;

// What the server refuses. Every request goes to a server that the test has started, on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { kill } from "node:process";
import { text } from "node:stream/consumers";
import test from "node:test";
import { clearInterval, setInterval } from "node:timers";
import { browse, closim, scratch, serve } from "./explorer.js";

async function send(address, path, { method = "POST", headers = {}, body = "{}" } = {}) {
  const sent = request(address.replace(/\/$/, "") + path, {
    method,
    agent: false,
    headers: { "Content-Type": "application/json", ...headers },
  });
  const [response] = await once(sent.end(method === "POST" ? body : undefined), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const ask = async (address, name, body) =>
  JSON.parse((await send(address, `/api/${name}`, { body: JSON.stringify(body) })).body);

async function work(address, name, body) {
  let reply = await ask(address, name, body);
  const { ticket } = reply;
  while (ticket && (reply.ticket || reply.progress)) reply = await ask(address, "wait", { ticket });
  return reply;
}

const run = (address, scenario) => work(address, "run", { draft: { text: scenario } });
const traffic = (file) => `{fabric: {gpus: 16}, jobs: [{traffic: {file: "${file}"}}]}`;

test("it prints its address first, listens on loopback alone, and does not share its port", async (t) => {
  const { address, port } = await serve(t);
  assert.match(address, new RegExp(`^http://127.0.0.1:${port}/[0-9a-f]{32}/$`));
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  const listening = ["tcp", "tcp6"].flatMap(
    (name) =>
      readFileSync(`/proc/net/${name}`, "utf8").match(new RegExp(`\\w+:${hex}(?= \\S+ 0A)`, "g")) ?? [],
  );
  assert.deepEqual(listening, [`0100007F:${hex}`]);
  assert.throws(() => closim(["serve", "--port", String(port)]), /--port: cannot listen/);
  assert.throws(() => closim(["serve", "--port", "65536"]), /at most 65535/);
  assert.throws(() => closim(["serve", "absent.yaml", "--port", "0"]), /absent.yaml/);
});

test("it refuses requests that name another host or come from another site", async (t) => {
  const { address, port } = await serve(t);
  for (const headers of [
    { Host: `other.example:${port}` },
    { Host: `127.0.0.1.other.example:${port}` },
    { Host: "localhost:80.other.example" },
    { Origin: "http://other.example" },
    { Origin: `http://127.0.0.1:${port + 1}` },
    { Origin: "null" },
    { "Sec-Fetch-Site": "cross-site" },
    { "Sec-Fetch-Site": "same-site" },
  ]) {
    assert.equal((await send(address, "/", { method: "GET", headers })).status, 403, JSON.stringify(headers));
    assert.equal((await send(address, "/api/open", { headers })).status, 403, JSON.stringify(headers));
  }
  const own = await send(address, "/api/open", {
    headers: { Host: "localhost:9000", Origin: "http://localhost:9000" },
  });
  assert.equal(own.status, 200);
  assert.equal(own.headers["access-control-allow-origin"], undefined);
});

test("a page on another port can neither frame it nor post to it", async (t) => {
  const { address, port } = await serve(t);
  const other = createServer((_, response) => response.end("<!doctype html>")).listen(0, "127.0.0.1");
  await once(other, "listening");
  t.after(() => (other.closeAllConnections(), other.close()));
  const page = await browse(t, `http://127.0.0.1:${other.address().port}/`, {
    expected: new RegExp(`:${port}|Failed to load resource`),
  });
  await page.evaluate(async (target) => {
    const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: target }));
    await new Promise((resolve) => (frame.onload = resolve));
    const body = JSON.stringify({ draft: { text: "fabric: {gpus: 8}" } });
    await window.fetch(`${target}api/run`, { method: "POST", mode: "no-cors", body }).catch(() => undefined);
  }, address);
  assert.equal(await page.frameLocator("iframe").locator("#app").count(), 0);
  assert.equal((await ask(address, "run", { draft: { text: "" } })).ticket, 1);
});

test("the body of a refused request is not taken for another request", async (t) => {
  const { address, port } = await serve(t);
  const head = (extra, length) =>
    `POST /${address.split("/")[3]}/api/run HTTP/1.1\r\nHost: 127.0.0.1\r\n${extra}\r\nContent-Length: ${length}\r\n\r\n`;
  const body = '{"draft": {"text": ""}}';
  const inner = head("Content-Type: application/json", body.length) + body;
  const socket = connect(port, "127.0.0.1").on("error", () => undefined);
  socket.write(head("Origin: http://other.example", inner.length));
  await once(socket, "data");
  await new Promise((resolve) => socket.on("close", resolve).end(inner));
  assert.equal((await ask(address, "run", { draft: { text: "" } })).ticket, 1);
});

test("it reads no file outside the scenario's folder, and writes none", async (t) => {
  const rows = "src,dst,bytes\n0,9,1000000\n";
  const top = scratch(t, { "outside.csv": rows, "outside.yaml": "hosts: {}" });
  const inside = join(top, "out");
  mkdirSync(inside);
  writeFileSync(join(inside, "my.yaml"), traffic("t.csv"));
  writeFileSync(join(inside, "t.csv"), rows);
  symlinkSync("../outside.csv", join(inside, "link.csv"));
  symlinkSync("../outside.csv", join(inside, "trace.0.et"));
  symlinkSync("..", join(inside, "up"));
  const files = () => [readdirSync(top), readdirSync(inside)];
  const before = files();
  const { address } = await serve(t, ["out/my.yaml"], { cwd: top });
  assert.equal((await run(address, traffic("t.csv"))).facts.gpus, 16);
  for (const scenario of [
    ...["../outside.csv", "../absent.csv", join(top, "outside.csv"), "link.csv", "up/outside.csv"].map(
      traffic,
    ),
    "{fabric: {gpus: 16}, catalog: ../outside.yaml}",
    "{fabric: {topology: import, file: ../outside.csv}}",
    "{fabric: {gpus: 16}, jobs: [{training: {model: ../config.json}}]}",
    "{fabric: {gpus: 16}, jobs: [{trace: {format: chakra, path: trace}}]}",
  ])
    assert.match((await run(address, scenario)).error, /reads no file outside/, scenario);
  const draft = { text: traffic("t.csv") };
  const setting = "jobs.0.traffic.file=../outside.csv";
  assert.match((await ask(address, "set", { draft, settings: [setting] })).error, /reads no file outside/);
  assert.match((await work(address, "sweep", { draft, vary: [setting] })).error, /reads no file outside/);
  assert.match(
    (await work(address, "compare", { drafts: [draft, { text: traffic("link.csv") }] })).error,
    /reads no file outside/,
  );
  assert.ok((await work(address, "sweep", { draft, vary: ["seed=1,2"] })).page);
  assert.equal((await send(address, "/t.csv", { method: "GET" })).status, 404);
  assert.deepEqual(files(), before);

  const example = await serve(t, [], { cwd: inside });
  assert.match((await run(example.address, traffic("t.csv"))).error, /reads no files/);
});

test("requests have limits, and the server outlives each wrong one", async (t) => {
  const { address } = await serve(t);
  for (const [status, path, options] of [
    [413, "/api/run", { body: " ".repeat(4_000_001) }],
    [411, "/api/run", { headers: { "Transfer-Encoding": "chunked" } }],
    [415, "/api/run", { headers: { "Content-Encoding": "gzip" } }],
    [415, "/api/run", { headers: { "Content-Type": "text/plain" } }],
    [405, "/api/run", { method: "PUT" }],
    [400, "/api/run", { body: "[".repeat(100_000) }],
    [404, "/api/absent", {}],
  ])
    assert.equal((await send(address, path, options)).status, status);
  const ranged = await send(address, "/", { method: "GET", headers: { Range: "bytes=9000000-9000100" } });
  assert.equal(ranged.status, 416);
  for (const name of [
    "run",
    "sweep",
    "compare",
    "ask",
    "set",
    "mig",
    "mig_fit",
    "flows",
    "intervals",
    "wait",
  ])
    assert.ok((await work(address, name, { draft: 7, drafts: 7, run: 7, ticket: "x" })).error, name);
  assert.match((await run(address, "fabric: [")).error, /not valid YAML/);
  assert.match(
    (await run(address, "{fabric: {gpus: 8000000}, jobs: [{collective: {op: alltoall, size: 1GB}}]}")).error,
    /memory|pairs/,
  );
  assert.match(
    (
      await run(
        address,
        "{fabric: {gpus: 16}, jobs: [{traffic: {pattern: shift, size: 1MB}}], faults: [{switch: leaf0}]}",
      )
    ).stuck,
    /cut in two/,
  );

  const sized = await run(address, "fabric: {gpus: 16}");
  for (const question of [
    "",
    "view:pod/9",
    "view:host/1-0",
    "view:rack/0-4000000000",
    "view:switch/1",
    "link:-1",
    "link:99999",
    "node:99999",
    "box:fabric:99",
    "flow:0",
  ])
    assert.match((await ask(address, "ask", { run: sized.run, question })).error, /has no part/, question);
  assert.match(
    (await ask(address, "ask", { run: sized.run, question: "view:fabric", interval: 3 })).error,
    /no such interval/,
  );
  assert.match((await work(address, "flows", { run: sized.run, link: "0" })).error, /no job ran/);
  const replies = [];
  for (let sent = 0; sent < 17; sent++) replies.push(await ask(address, "run", { draft: { text: "" } }));
  assert.match(replies[16].error, /16 runs are already waiting/);
});

test("a setting leaves the scenario's paths relative", async (t) => {
  const folder = scratch(t, { "my.yaml": traffic("t.csv"), "t.csv": "src,dst,bytes\n0,9,1000\n" });
  const { address } = await serve(t, ["./my.yaml", "--set", "seed=2"], { cwd: folder });
  assert.match((await ask(address, "open", {})).with_settings, /file: t.csv[^]*seed: 2/);
});

test("a run that outgrows the server's memory gets an error, and the next one runs", async (t) => {
  const { address, pid } = await serve(t);
  assert.match(readFileSync(`/proc/${pid}/limits`, "utf8"), /Max data size +\d/);
  execFileSync("prlimit", ["--pid", String(pid), "--data=1500000000"]);
  const scenario = (gpus) =>
    `{fabric: {gpus: ${gpus}}, jobs: [{collective: {op: alltoall, size: 1GB, algorithm: direct}}]}`;
  assert.match((await run(address, scenario(3072))).error, /memory/);
  assert.equal((await run(address, scenario(16))).facts.gpus, 16);
});

test("it answers only under its own token", async (t) => {
  const folder = scratch(t, { "my.yaml": "fabric: {gpus: 8} # private" });
  const { address, port } = await serve(t, ["my.yaml"], { cwd: folder });
  const other = await serve(t);
  const token = other.address.split("/")[3];
  assert.notEqual(address.split("/")[3], token);
  for (const root of ["", `/${token}`, `/${address.split("/")[3].slice(0, -1)}`])
    for (const [path, method] of [
      ["/", "GET"],
      ["/api/open", "POST"],
    ]) {
      const reply = await send(`http://127.0.0.1:${port}${root}`, path, { method });
      assert.equal(reply.status, 403);
      assert.doesNotMatch(reply.body, /private|my.yaml/);
    }
  assert.match((await ask(address, "open", {})).draft.text, /private/);
});

test("clients that never finish their requests hold up nobody", async (t) => {
  const { address, port } = await serve(t);
  const stalled = [];
  const drip = setInterval(() => stalled.forEach((socket) => socket.write(" ")), 500);
  t.after(() => (clearInterval(drip), stalled.forEach((socket) => socket.destroy())));
  for (let count = 0; count < 40; count++) {
    const socket = connect(port, "127.0.0.1").on("error", () => undefined);
    await once(socket, "connect");
    socket.write(
      `POST /${address.split("/")[3]}/api/run HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: 1000\r\n\r\n`,
    );
    stalled.push(socket.resume());
  }
  assert.equal((await run(address, "fabric: {gpus: 16}")).facts.gpus, 16);
  assert.ok(stalled.every((socket) => socket.bytesRead === 0));
});

test("a burst of connections waits for a server that is busy", async (t) => {
  const { port, pid } = await serve(t);
  kill(pid, "SIGSTOP");
  const burst = Array.from({ length: 40 }, () => connect(port, "127.0.0.1"));
  const connected = (socket) => once(socket, "connect", { signal: AbortSignal.timeout(20_000) });
  const outcomes = await Promise.allSettled(burst.map(connected));
  burst.forEach((socket) => socket.destroy());
  kill(pid, "SIGCONT");
  assert.equal(outcomes.filter(({ status }) => status === "fulfilled").length, burst.length);
});

test("it gives a run's memory back", async (t) => {
  const { address, pid } = await serve(t);
  const kilobytes = (field) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  await run(address, "{fabric: {gpus: 1024}, jobs: [{collective: {op: alltoall, size: 1MB}}]}");
  assert.ok(kilobytes("VmRSS") < kilobytes("VmHWM") / 3, `${kilobytes("VmRSS")} of ${kilobytes("VmHWM")} kB`);
});

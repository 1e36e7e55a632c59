// Runs the tasks scenarios of the official suite against the server at MCP_URL.
// The suite's exit status lets warnings and skipped checks by, so this reads
// its reports.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const suite = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const scenarios = [
  "lifecycle",
  "capability-negotiation",
  "wire-fields",
  "request-state-removal",
  "mrtr-input",
  "request-headers",
  "dispatch-and-envelope",
  "required-task-error",
  "mrtr-composition",
];
const checksInAll = 44;

function runScenario(t, name) {
  const dir = mkdtempSync(join(tmpdir(), "conformance-"));
  t.after(() => rmSync(dir, { recursive: true }));
  const args = [suite, "server", "--url", process.env.MCP_URL, "--scenario", name, "--output-dir", dir];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return globSync("**/checks.json", { cwd: dir }).flatMap((file) => JSON.parse(readFileSync(join(dir, file))));
}

let passed = 0;
for (const scenario of scenarios) {
  test(`tasks-${scenario}`, (t) => {
    const checks = runScenario(t, t.name);
    assert.deepEqual(checks.filter((check) => check.status !== "SUCCESS"), []);
    passed += checks.length;
    t.diagnostic(`${checks.length} checks`);
  });
}

test(`all ${checksInAll} checks pass`, () => assert.equal(passed, checksInAll));

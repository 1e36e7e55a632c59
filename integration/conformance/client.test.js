// Drives the server at MCP_URL with the official TypeScript client, which
// decodes results more strictly than the conformance suite does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createTaskSessionFromClient, resultFromTaskOutcome } from "@modelcontextprotocol/ext-tasks/client";

const url = new URL(process.env.MCP_URL);
const protocolVersion = "2026-07-28";
const clientInfo = { name: "fsmkit-conformance", version: "0" };
const clientCapabilities = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };
const limit = { timeout: 60_000 };

// The tasks package leaves it to its host to carry a request. The fixture
// replies in plain JSON, so one POST does it.
let lastID = 0;
async function rawDispatch(request, { signal, context } = {}) {
  const response = await fetch(url, {
    method: "POST",
    signal,
    headers: {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      "Mcp-Protocol-Version": protocolVersion,
      "Mcp-Method": request.method,
      ...(request.method === "tools/call" && { "Mcp-Name": request.params.name }),
      ...context?.headers,
    },
    body: JSON.stringify({ ...request, jsonrpc: "2.0", id: ++lastID }),
  });
  const { result, error } = await response.json();
  return error ? { kind: "error", error } : { kind: "result", result };
}

async function startTask(t, tool, args, onInputRequest) {
  const client = new Client(clientInfo, {
    capabilities: clientCapabilities,
    versionNegotiation: { mode: { pin: protocolVersion } },
  });
  await client.connect(new StreamableHTTPClientTransport(url));
  const session = createTaskSessionFromClient(client, {
    endpointId: "mcpfixture",
    rawDispatch,
    v2RequestFraming: { protocolVersion, clientInfo, clientCapabilities },
    onInputRequest,
  });
  t.after(async () => {
    await session.close();
    await client.close();
  });
  const execution = await session.callTool(tool, args);
  assert.equal(execution.kind, "task");
  return { session, execution };
}

test("the client completes a task", limit, async (t) => {
  const { execution } = await startTask(t, "slow_compute", { seconds: 0.2, label: "sum" });
  const { outcome } = await execution.settle();
  assert.equal(resultFromTaskOutcome(outcome).content[0].text, "Computed sum.");
});

test("the client answers a task", limit, async (t) => {
  const asked = [];
  const { execution } = await startTask(t, "confirm_delete", { filename: "a.txt" }, async (request, context) => {
    asked.push([context.delivery, request.params.message]);
    return { action: "accept", content: { confirm: true } };
  });
  const { outcome } = await execution.settle();
  assert.equal(resultFromTaskOutcome(outcome).content[0].text, "Would delete a.txt.");
  assert.deepEqual(asked, [["task-update", "Delete a.txt?"]]);
});

test("the client sees a tool's error as a result", limit, async (t) => {
  const { execution } = await startTask(t, "failing_job", {});
  const { outcome } = await execution.settle();
  assert.equal(resultFromTaskOutcome(outcome).isError, true);
});

test("the client sees a task fail", limit, async (t) => {
  const { execution } = await startTask(t, "protocol_error_job", {});
  const { outcome } = await execution.settle();
  assert.equal(outcome.status, "failed");
  assert.equal(outcome.error.code, -32603);
});

test("the client cancels a task", limit, async (t) => {
  const { session, execution } = await startTask(t, "slow_compute", { seconds: 600 });
  await execution.cancel();
  // Asking the server, since the execution may settle on the client's own word.
  const outcome = await session.task(execution.handle.taskId).result();
  assert.equal(outcome.status, "cancelled");
  assert.equal(outcome.task.status, "cancelled");
});

// An author's session with the simulator, and an editor on the spec.

import assert from "node:assert/strict";
import fs from "node:fs";
import { look, press, see, visit } from "./session.js";

const [address, file] = process.argv.slice(2);
const spec = fs.readFileSync(file, "utf8");

async function stepThrough(page) {
  await look(page, "play-loading");
  await see(page, "#leaves", "unpaid");
  await page.getByText("Starting data").click();
  await page.locator("#start").getByLabel("customer").fill("acme");
  await page.locator("#start").getByLabel("pay_by").fill("2099-01-31T09:00");
  await press(page, "Start with this data");
  await see(page, "#data", "acme");
  await see(page, "#event-ship", "the order is not paid");

  await page.locator("#timeout-unpaid-remind").click();
  await see(page, ".meta", "1 d later");
  await page.locator("#timeout-unpaid-lapse").click();
  await see(page, "#leaves", "lapsed");
  await page.getByRole("button", { name: "Step back" }).dblclick({ delay: 150 });
  await see(page, "#leaves", "unpaid");
  await see(page, ".timeline", "remind");
  assert.equal(await page.locator(".note.bad").count(), 0, "a double click is one move, and no error");
  assert.equal(await page.evaluate(() => document.activeElement.id), "back");
  await look(page, "play");

  await page.locator("#event-pay-open").click();
  await page.getByLabel("receipt").fill("r-1");
  await press(page, "Fire pay");
  await see(page, "#data", "r-1");
}

async function mendAGuard(page) {
  const amend = page.locator("#event-amend"), deliver = page.locator("#event-deliver");
  await deliver.locator("summary").click();
  await deliver.getByLabel("signed_by").fill("a neighbour");
  await amend.locator("summary").click();
  await amend.getByLabel("cents").fill("0");
  await amend.getByLabel("pay_by").fill("2099-01-31T09:00");
  await press(page, "Fire amend");
  await see(page, "[role=alert]", "an order costs something");
  await look(page, "play-refused");

  fs.writeFileSync(file, spec.replace("event.cents > 0", "event.cents >= 0"));
  await see(page, "svg", "event.cents >= 0");
  assert.equal(await deliver.getByLabel("signed_by").inputValue(), "a neighbour");
  await press(page, "Fire amend");
  await see(page, ".timeline", /amend.*2099/s);
  assert.equal(await page.evaluate(() => document.activeElement.id), "event-amend-open");
  await press(page, "Step back");
  await see(page, ".meta", "version 2");
  await press(page, "Fire deliver");
  await see(page, ".timeline li:first-child", /deliver held.*a neighbour/s);
}

async function breakAndMend(page) {
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const broken = spec.replace("to: shipped,", "to: shiped,");
  fs.writeFileSync(file, broken);
  await see(page, "#findings .marked mark", "shiped");
  const line = broken.slice(0, broken.indexOf("shiped")).split("\n").length;
  await see(page, "#findings", `order.yaml:${line}:`);
  assert.ok((await page.locator("#findings").boundingBox()).y >= 0, "a finding is brought into sight");
  await look(page, "play-finding");

  fs.writeFileSync(file, spec.replace("[post, courier, freight]", "[post, courier, drone]"));
  await page.locator("#findings").waitFor({ state: "detached" });
  await see(page, ".timeline", /pay.*remind.*Started/s);
  await page.locator("#event-ship-open").click();
  await page.locator("#event-ship").getByLabel("carrier").selectOption("drone");
  await press(page, "Fire ship");
  await see(page, "#leaves", "closed");
  await see(page, ".steps", /ship.*then the held deliver.*then by itself/s);

  await page.getByText("As a Go test").click();
  await press(page, "Copy");
  await see(page, "#copy", "Copied");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /"ship", args: `{"carrier":"drone"}`/);
  await look(page, "play-test");
}

async function panAndZoomFiftyStates(page) {
  const states = Array.from({ length: 50 }, (_, i) => `step_${i}`);
  const rows = states.flatMap((state, i) => [
    `  - {from: ${state}, event: next, to: ${states[(i + 1) % 50]}}`,
    ...(i % 5 ? [] : [`  - {from: ${state}, event: skip, to: ${states[(i + 12) % 50]}}`]),
  ]);
  fs.writeFileSync(file, `machine: order\ninitial: step_0\nstates:\n  ${states.join(":\n  ")}:\nevents:\n  next:\n  skip:\ntransitions:\n${rows.join("\n")}\n`);
  await see(page, "#waiting", "The replay stopped at remind");
  await look(page, "play-fifty");
  await press(page, "Start again");
  await page.locator("#waiting").waitFor({ state: "detached" });

  const canvas = page.locator("#canvas"), drawing = () => canvas.locator("svg").boundingBox();
  const before = await drawing();
  await canvas.press("+");
  const zoomed = await drawing();
  assert.ok(zoomed.height > 1.2 * before.height, "the plus key zooms in");
  const { x, y } = await canvas.boundingBox();
  await page.mouse.move(x + 200, y + 400);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 100, { steps: 3 });
  await page.mouse.up();
  assert.equal(Math.round(zoomed.y - (await drawing()).y), 300, "a drag moves the drawing");
  await press(page, "Fit");
  assert.ok((await drawing()).height <= (await canvas.boundingBox()).height, "Fit shows all of it");
}

await visit(address, async (page) => {
  for (const step of [stepThrough, mendAGuard, breakAndMend, panAndZoomFiftyStates]) await step(page);
});

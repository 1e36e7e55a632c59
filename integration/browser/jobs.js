// An operator looks into the failing job and the children of a bundle from jobs_test.go.

import assert from "node:assert/strict";
import { follow, look, press, see, signIn, visit } from "./session.js";

const address = process.argv[2];
const bundle = (namespace) => `${address}entry?m=order+2&ns=${namespace}&id=order-7`;
const showsNoSecret = async (page) => assert.doesNotMatch(await page.locator("main").textContent(), /4711/);

async function lookWithLittleAccess(page) {
  await signIn(page, "intern");
  await page.goto(bundle("eu"));
  await see(page, "#wait-unpaid .job", /failing.*1 of 2 attempts.*next in (59 min|1 h).*not shown to you/s);
  await showsNoSecret(page);
  assert.equal(await page.getByRole("button", { name: "Retry now" }).count(), 0);
  const retry = (namespace) => page.request.post(bundle(namespace).replace("entry?", "retry?"), { form: { state: "unpaid" } });
  assert.equal((await retry("eu")).status(), 403);

  await signIn(page, "eu");
  assert.equal((await retry("us")).status(), 403);
  assert.equal((await page.goto(`${address}list?ns=us&parent=order-7`)).status(), 403);
}

async function goToAChildAndBack(page) {
  await page.goto(bundle("eu"));
  await see(page, "#wait-packing", "3 of 3 unfinished");
  await page.locator(".family").getByRole("link", { name: "unpaid" }).click();
  await see(page, "h1", "Children of order-7");
  await see(page, "footer", "3 entries");
  await look(page, "children");
  await page.getByRole("link", { name: "kettle" }).click();
  await see(page, "#data", "Leith");
  await showsNoSecret(page);
  await look(page, "child");
  await page.locator("#parent").click();
  await see(page, "#wait-unpaid", "Its job");

  await page.goto(`${address}entry?ns=eu&id=order-7`);
  await see(page, "#wait-packing", "ship");
  assert.equal(await page.locator(".family, .job").count(), 0, "an entry with the same key in another store has neither");
}

async function retryUntilItGivesUp(page) {
  await signIn(page, "support");
  await page.goto(bundle("eu"));
  await see(page, ".job .failure", "the bank refused door code 4711 <img");
  assert.equal(await page.locator("main img").count(), 0);
  await look(page, "job");
  await press(page, "Retry now");
  await see(page, ".fades", "will be tried now");
  await see(page, ".timeline li:first-child", /remind.*gave up.*the bank refused/s);
  await look(page, "job-gave-up");

  await signIn(page, "eu");
  await page.goto(bundle("eu"));
  await see(page, ".timeline li:first-child", /gave up.*not shown to you/s);
  await showsNoSecret(page);
}

async function override(page, text) {
  await follow(page, "Override…");
  const value = page.getByLabel("New value"), before = await value.inputValue();
  await value.fill(text);
  await page.getByLabel("Reason").fill("A recall");
  await press(page, "Preview");
  return before;
}

async function endAndStartByOverrides(page) {
  await signIn(page, "support");
  await page.goto(bundle("us"));
  const open = await override(page, `{"state": "on_hold", "data": {"address": "(unchanged)"}}`);
  await see(page, "#work", /^Ends.*clock for remind.*job of unpaid.*children of packing/s);
  await look(page, "override-work");
  await press(page, "Override");
  await see(page, ".family", /on_hold\s*3/);

  await override(page, open);
  await see(page, "#work", /^Starts.*clock for remind.*a job for unpaid.*new children for packing/s);
  await press(page, "Override");
  await see(page, ".job", "1 of 2 attempts");
  await see(page, ".family", "list all 6");
}

await visit(address, async (page) => {
  for (const step of [lookWithLittleAccess, goToAChildAndBack, retryUntilItGivesUp, endAndStartByOverrides]) await step(page);
});

// An operator's day with the orders of shop_test.go.

import assert from "node:assert/strict";
import { look, press, see, visit } from "./session.js";

const address = process.argv[2];
const ids = (page) => page.locator("tbody th").allInnerTexts();
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

async function findTheStuckOrder(page) {
  await see(page, ".meta", "47 entries");
  await see(page, "svg", "on_hold");
  await look(page, "machine");
  await page.locator("svg").getByLabel("on_hold: list the entries").click();
  await see(page, "footer", "4 entries");

  await follow(page, "Clear");
  await see(page, "tbody", "does not decode");
  await look(page, "list");
  await follow(page, "Next page");
  await see(page, "footer", "22 entries");

  await page.getByLabel("customer").fill("acme");
  await press(page, "Filter");
  await see(page, "footer", "10 entries");
  await page.getByLabel("Not moved for").selectOption("a day");
  await press(page, "Filter");
  await see(page, "footer", "1 entry");
  assert.deepEqual(await ids(page), ["order-1042"]);
  await follow(page, "order-1042");
  await see(page, "#event-ship", "the order is not paid");
  await see(page, "#held", "deliver");
  await see(page, "#deadlines", "lapse");
  assert.doesNotMatch(await page.locator("main").textContent(), /4711/);
  assert.deepEqual(await page.locator(".leaf.active .title").allTextContents(), ["unpaid", "packing"]);
  await look(page, "entry");
}

async function preview(page, receipt, reason) {
  // All by the keyboard.
  await page.locator("#event-pay-open").press("Enter");
  for (const text of [receipt, reason]) {
    await page.keyboard.press("Tab");
    await page.keyboard.type(text);
  }
  await page.keyboard.press("Enter");
  await see(page, ".preview", receipt);
}

async function fireFromTwoTabs(page) {
  const [older, watching] = [await page.context().newPage(), await page.context().newPage()];
  await Promise.all([older.goto(page.url()), watching.goto(page.url())]);
  await preview(older, "r-2", "Paid by card");
  await preview(page, "r-7731", "Paid by bank transfer");
  await look(page, "preview");
  await press(page, "Fire pay");
  await see(page, ".timeline li:first-child", /pay by support.*r-7731.*Paid by bank transfer/s);
  await see(page, "#leaves", "paid");

  await see(watching, ".timeline", "Paid by bank transfer");
  await see(older, "#moved", "has changed");
  await press(older, "Fire pay");
  await see(older, "[role=alert]", "the entry has changed since you saw it");
  assert.equal(await older.locator("#event-pay").getByLabel("Reason").inputValue(), "Paid by card");
  await look(older, "refused");
  await Promise.all([older.close(), watching.close()]);
}

async function useEveryKindOfInput(page) {
  await page.goto(address + "entry?ns=eu&id=order-1043");
  const form = page.locator("#event-amend");
  await form.locator("summary").click();
  await form.getByLabel("cents").fill("0");
  await form.getByLabel("express").check();
  await form.getByLabel("pay_by").fill("2099-01-31T09:00");
  await form.getByLabel("address").fill(`{"street": "1 Mill Lane", "city": "Ely", "door_code": ""}`);
  await form.getByLabel("Reason").fill("Moved house");
  await form.getByRole("button").click();
  await see(page, "[role=alert]", "an order costs something");
  await look(page, "form");
  await form.getByLabel("cents").fill("500");
  await form.getByRole("button").click();
  await press(page, "Fire amend");
  await see(page, "#data", /true.*500.*Mill Lane.*2099-01-31 09:00:00 UTC/s);
}

async function mend(page) {
  await follow(page, "Override…");
  const value = page.getByLabel("New value");
  await value.fill((await value.inputValue()).replace('"acme"', '"dairy"'));
  await page.getByLabel("Reason").fill("Booked to the wrong customer");
  await press(page, "Preview");
  await see(page, ".preview ins", "dairy");
  await look(page, "override");
  await press(page, "Override");
  await see(page, ".timeline li:first-child", "Overridden by support");

  await page.goto(address + "list");
  await follow(page, "order-1085");
  await see(page, "h1", "does not decode");
  await look(page, "corrupt");
  await follow(page, "Purge…");
  await page.getByLabel("Type its id").fill("order-1085");
  await page.getByLabel("Reason").fill("A test order");
  await look(page, "purge");
  await press(page, "Purge for good");
  await see(page, ".toast", "was purged");
  assert.ok(!(await ids(page)).includes("order-1085"));
}

async function readMarkupAsText(page) {
  await page.goto(address + "list");
  await page.getByRole("link", { name: "<img" }).click();
  await see(page, "h1", "<img src=x");
  await see(page, "blockquote", "<img src=x");
  await page.getByText("The start of").click();
  assert.equal(await page.locator("main img").count(), 0);
  await look(page, "markup");
}

async function meetEmptyPages(page) {
  await follow(page, "task");
  await see(page, ".meta", "0 entries");
  await see(page, "svg", "runnable");
  await look(page, "empty-machine");
  await follow(page, "List all");
  await see(page, ".blank", "none here yet");
  await look(page, "empty-list");
  await page.goto(address + "list?stuck=soon");
  await see(page, "[role=alert]", "must be a duration");
  await look(page, "bad-filter");
  await page.goto(address + "entry?id=gone");
  await see(page, "h1", "No such entry");
  await look(page, "missing");
}

await visit(address, async (page) => {
  for (const step of [findTheStuckOrder, fireFromTwoTabs, useEveryKindOfInput, mend, readMarkupAsText, meetEmptyPages]) await step(page);
});

// An operator's day with the orders of shop_test.go.

import assert from "node:assert/strict";
import { follow, look, press, see, signIn, visit } from "./session.js";

const address = process.argv[2];
const ids = (page) => page.locator("tbody th").allInnerTexts();

async function findTheStuckOrder(page) {
  await signIn(page, "support");
  await see(page, ".meta", "277 entries");
  await see(page, "svg", "on_hold");
  await look(page, "machine");
  await page.locator("svg").getByLabel("on_hold: list the entries").click();
  await see(page, "footer", "27 entries");

  await follow(page, "Clear");
  await see(page, "tbody", "does not decode");
  await look(page, "list");
  await follow(page, "Next page");
  await see(page, "footer", "25 of 277 entries");

  await page.getByLabel("customer").fill("acme");
  await press(page, "Filter");
  await see(page, "footer", "10 entries");
  await page.getByLabel("In a state for").selectOption("a day");
  await press(page, "Filter");
  await see(page, "footer", "1 entry");
  assert.deepEqual(await ids(page), ["order-1042"]);
  await follow(page, "order-1042");
  await see(page, "#event-ship", "the order is not paid");
  await see(page, "#held", "deliver");
  await see(page, "#wait-unpaid", "for 2 d 4 h");
  await see(page, ".timeline", /deliver by courier held/);
  await see(page, "#wait-unpaid", /lapse\s+→ lapsed\s+in 4 d/);
  await see(page, "#wait-packing", /ship\s+→ shipped\s+the order is not paid/);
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
  await page.getByRole("button", { name: "Fire pay" }).dblclick();
  await see(page, ".fades", "The event was fired");
  await see(page, ".timeline li:first-child", /pay by support.*r-7731.*Paid by bank transfer/s);
  await see(page, "#leaves", "paid");

  await see(watching, ".timeline", "Paid by bank transfer");
  await see(older, "#notice", "has changed");
  await press(older, "Fire pay");
  await see(older, "[role=alert]", "the entry has changed since you saw it");
  assert.equal(await older.locator("#event-pay").getByLabel("Reason").inputValue(), "Paid by card");
  await look(older, "refused");
  await Promise.all([older.close(), watching.close()]);

  await page.goBack();
  assert.equal(await page.getByLabel("customer").inputValue(), "acme", "Back leads to the list with its filter");
}

async function useEveryKindOfInput(page) {
  await page.goto(address + "entry?ns=eu&id=order-1043");
  const form = page.locator("#event-amend");
  await form.locator("summary").click();
  await form.getByLabel("cents").fill("0");
  await form.getByLabel("express").check();
  await form.getByLabel("pay_by").fill("2099-01-31T09:00");
  await form.getByLabel("address.street").fill("1 Mill Lane");
  await form.getByLabel("address.door_code").fill("8642");
  await form.getByLabel("Reason").fill("Moved house");
  await form.getByRole("button").click();
  await see(page, "[role=alert]", "an order costs something");
  await look(page, "form");
  await form.getByLabel("cents").fill("500");
  await form.getByRole("button").click();
  await see(page, ".preview", /address.door_code\s*hidden, changed/);
  assert.doesNotMatch(await page.content(), />8642|"8642"/);
  assert.equal(await form.getByLabel("address.door_code").inputValue(), "");
  await look(page, "secret");
  await press(page, "Fire amend");
  await see(page, "#data", /true.*500.*Mill Lane.*2099-01-31 09:00:00 UTC/s);
}

async function loseAccessDuringAPreview(page) {
  await page.goto(address + "entry?ns=eu&id=order-1049");
  await preview(page, "r-9", "Paid at the counter");
  const other = await page.context().newPage();
  const typed = () => page.locator("#event-pay").getByLabel("Reason").inputValue();

  await signIn(other, "intern");
  await press(page, "Fire pay");
  await see(page, "[role=alert]", "You may not do that");
  await page.context().addCookies([{ name: "user", value: "former", url: new URL(address).origin }]);
  await see(page, "#notice", "You have no access");
  await look(page, "no-access");
  await page.context().clearCookies();
  await press(page, "Fire pay");
  await see(page, "[role=alert]", "signed out");
  assert.equal(await typed(), "Paid at the counter");

  await signIn(other, "support");
  await other.close();
  await press(page, "Fire pay");
  await see(page, ".timeline", "Paid at the counter");
}

async function holdManyOrders(page) {
  await page.goto(address + "list?ns=us&state=open");
  await page.getByLabel("Event for many entries").selectOption("pay");
  for (const id of ["order-1050", "order-1062"]) await page.getByLabel(`Choose ${id}`).check();
  await look(page, "list-ticked");
  await press(page, "At those ticked");
  await page.getByLabel("Reason").fill("A transfer");
  await press(page, "Preview");
  await see(page, ".preview", "0 would move, and 2 would not");
  await follow(page, "Cancel");

  await page.goto(address + "list?ns=wholesale");
  await page.getByLabel("Event for many entries").selectOption("hold");
  await press(page, "At all 230 that match");
  await page.getByLabel("Reason").fill("A recall of the blue kettles");
  await press(page, "Preview");
  await see(page, ".preview", "207 would move, and 23 would not");
  await look(page, "bulk-preview");

  const other = await page.context().newPage();
  await other.goto(address + "entry?ns=wholesale&id=lot-7");
  await preview(other, "r-5", "Paid meanwhile");
  await press(other, "Fire pay");
  await see(other, "#leaves", "paid");
  await other.close();

  // The answer to the second request is lost, after the server has acted on it.
  let requests = 0, lose;
  const looked = new Promise((resolve) => (lose = resolve));
  await page.route("**/bulk?*", async (route) => {
    if (++requests !== 2) return route.continue();
    await route.fetch();
    await looked;
    await route.fulfill({ status: 408, body: "The proxy gave up." });
  });
  await press(page, "Fire hold at 207 entries");
  await see(page, "#progress", /Firing.*of 207 moved/s);
  await look(page, "bulk-progress");
  lose();
  await see(page, "[role=alert]", "safe to send this again");
  await press(page, "Go on");
  await see(page, "#progress", /Finished.*206 of 207 moved, 1 passed over/s);
  await see(page, ".groups", /Changed since the preview.*lot-7/s);
  await look(page, "bulk-finished");
  await page.unroute("**/bulk?*");
  await page.goto(address + "list?ns=wholesale&state=on_hold");
  await see(page, "footer", "25 of 229 entries");
}

async function mend(page) {
  await page.goto(address + "entry?ns=eu&id=order-1055");
  await follow(page, "Override…");
  const value = page.getByLabel("New value"), other = await page.context().newPage();
  await value.fill((await value.inputValue()).replace('"cycle shop"', '"dairy"'));
  await page.getByLabel("Reason").fill("Booked to the wrong customer");
  await other.goto(address + "entry?ns=eu&id=order-1055");
  await preview(other, "r-8", "Paid by card");
  await press(other, "Fire pay");
  await see(other, "#leaves", "paid");
  await press(page, "Preview");
  await see(page, "[role=alert]", "applied to its new value");
  await see(page, ".preview ins", "dairy");
  await look(page, "override");

  await follow(other, "Override…");
  await other.getByLabel("New value").fill((await value.inputValue()).replace('"dairy"', '"florist"'));
  await other.getByLabel("Reason").fill("It is the florist's");
  await press(page, "Override");
  await see(page, ".timeline li:first-child", /Overridden by support.*cycle shop\s*dairy/s);
  await see(page, "#data", /dairy.*r-8/s);
  await look(page, "overridden");
  await press(other, "Preview");
  await see(other, ".clashes", /customer.*cycle shop.*dairy.*florist/s);
  await look(other, "override-clash");
  await other.close();

  await page.goto(address);
  await page.getByPlaceholder("Go to an id").fill("order-1085");
  await press(page, "Find");
  await see(page, "h1", "does not decode");
  await see(page, "pre", "cents");
  await look(page, "corrupt");
  await follow(page, "Override…");
  assert.match(await page.getByLabel("New value").inputValue(), /"customer": "cycle shop",\s+"cents": "many"/);
  await page.goBack();
  await follow(page, "Purge…");
  await page.getByLabel("Type its id").fill("order-1085");
  await page.getByLabel("Reason").fill("A test order");
  await look(page, "purge");
  await press(page, "Purge for good");
  await see(page, ".fades", "was purged");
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

async function workInOneNamespace(page) {
  await signIn(page, "eu");
  await see(page, ".meta", "23 entries");
  await page.goto(address + "bulk?event=release&pick=wholesale/lot-1");
  await page.getByLabel("Reason").fill("It is not mine");
  await press(page, "Preview");
  await see(page, "[role=alert]", "You may not do that");
  await signIn(page, "support");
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
  const steps = [
    findTheStuckOrder, fireFromTwoTabs, useEveryKindOfInput, loseAccessDuringAPreview, holdManyOrders,
    mend, readMarkupAsText, workInOneNamespace, meetEmptyPages,
  ];
  for (const step of steps) await step(page);
});

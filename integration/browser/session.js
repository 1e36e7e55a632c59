// What the scripts share: a browser that fails them on any error in a page, and their checks.

import assert from "node:assert/strict";
import path from "node:path";
import { chromium } from "playwright-core";

const wide = { width: 1280, height: 800 }, narrow = { width: 375, height: 740 };

// visit runs a script with a page at an address.
export async function visit(address, script) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  try {
    const context = await browser.newContext({ viewport: wide, permissions: ["clipboard-read", "clipboard-write"] });
    // The simulator runs the compiler, on a machine that may be busy.
    context.setDefaultTimeout(120_000);
    const problems = [];
    context.on("weberror", (error) => problems.push(error.error().stack));
    // A refusal's status is logged too, but is no fault of the page.
    context.on("console", (line) => line.type() === "error" && !/status of 4\d\d/.test(line.text()) && problems.push(line.text()));
    context.on("request", (request) => request.url().startsWith(new URL(address).origin) || problems.push(`a request for ${request.url()}`));
    const page = await context.newPage();
    await page.goto(address);
    await script(page);
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

// signIn uses the form of the proxy in site_test.go.
export async function signIn(page, user) {
  await page.goto(new URL("/login", page.context().pages()[0].url()).href);
  await page.getByLabel("User").fill(user);
  await page.keyboard.press("Enter");
  await see(page, ".who", user);
}

// see waits until a part of the page has some text.
export async function see(page, selector, text) {
  try {
    await page.locator(selector).filter({ hasText: text }).first().waitFor();
  } catch {
    assert.fail(`${selector} lacks ${text}, in:\n${await page.locator("body").innerText()}`);
  }
}

// look checks that a page fits a phone, and takes its screenshots if they are wanted.
export async function look(page, name) {
  const dir = process.env.FSMKIT_SCREENSHOTS;
  const shoot = (kind) => dir && page.screenshot({ path: path.join(dir, `${name}-${kind}.png`), fullPage: true });
  await shoot("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await shoot("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(narrow);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), narrow.width, `${name} is wider than a phone`);
  await shoot("narrow");
  await page.setViewportSize(wide);
}

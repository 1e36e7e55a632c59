// An author plays what fsmgen prove has found, and mends the spec.

import fs from "node:fs";
import { look, see, visit } from "./session.js";

const [address, file] = process.argv.slice(2);

await visit(address, async (page) => {
  await see(page, "#proof [aria-current]", "within_budget");
  await see(page, "#waiting", /stopped at charge.*"cents".*within_budget/s);
  await look(page, "play-invariant");

  await page.locator("#proof li", { hasText: "stuck" }).getByRole("button").click();
  await see(page, "#leaves", "crashed");
  await see(page, ".timeline", /crash.*start.*Started/s);
  await see(page, "#start", /max\s+1/);
  await see(page, "#wait-crashed", "needs data.attempt > data.max");
  await see(page, "#events", "needs data.attempt < data.max");
  await look(page, "play-stuck");

  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("attempt > data.max", "attempt >= data.max"));
  await page.getByRole("button", { name: "Fire decide" }).click();
  await see(page, "#leaves", "failed");
});

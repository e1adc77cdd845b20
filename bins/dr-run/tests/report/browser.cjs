// Drives a report page in headless Chromium: node browser.cjs SCENARIO PAGE
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [scenario, file] = process.argv.slice(2);
const address = pathToFileURL(file).href;
const names = (page) => page.locator("tbody th .text").allTextContents();
const press = (page, name) => page.getByRole("button", { name }).first().click();
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const paper = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

const scenarios = {
  async reading(page) {
    const panel = page.getByRole("dialog");
    assert.deepEqual(await page.locator(".trust h2").allTextContents(), ["1 of 6 claims confirmed, 1 refuted", "5 of 6 quotes found"]);
    assert.deepEqual(await names(page), ["Northhaven", "Eastmere", "Westfjörd"]);

    for (const [filter, row] of [["Conflicts", "Northhaven"], ["Quote not found", "Westfjörd"], ["Refuted", "Eastmere"]]) {
      await press(page, new RegExp(`^${filter}$`));
      assert.deepEqual(await names(page), [row]);
    }
    await page.locator("td s").click();
    assert.deepEqual(await panel.locator("mark").allTextContents(), ["Eastmere has 30 berths", "Only 9 berths remain in use"]);
    assert.match(await panel.textContent(), /Refuted.*30 berths on paper.*Harbour register.*sources\/register\.md/s);
    await press(page, "Close");
    await press(page, /^All$/);

    await press(page, /^Cargo/);
    assert.deepEqual(await names(page), ["Eastmere", "Northhaven", "Westfjörd"], "$900K is less than $1.2M");
    await press(page, /^Cargo/);
    assert.deepEqual(await names(page), ["Northhaven", "Eastmere", "Westfjörd"], "gaps stay last");

    await page.keyboard.press("/");
    await page.keyboard.type("WESTFJORD");
    assert.deepEqual(await names(page), ["Westfjörd"]);
    await page.getByRole("searchbox").fill("");

    await page.locator("thead button").last().focus();
    for (const key of ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
    assert.equal(await panel.locator("h2").textContent(), "$900K");
    await page.keyboard.press("Escape");
    assert.equal(await panel.count(), 0);
    assert.equal(await focused(page), "$900K, weakened");

    await page.getByRole("link", { name: "C1" }).click();
    assert.match(await panel.textContent(), /Confirmed.*In conflict with2/s);
    await page.keyboard.press("Escape");

    const light = await paper(page);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(page), light);
    await press(page, "Light theme");
    assert.equal(await paper(page), light);

    await page.setViewportSize({ width: 360, height: 740 });
    assert(await fitsWidth(page));
    await page.getByRole("combobox").selectOption({ label: "Name ↓" });
    assert.deepEqual(await names(page), ["Westfjörd", "Northhaven", "Eastmere"]);
    await press(page, /quote not found$/);
    assert.match(await panel.textContent(), /four berths.*not found in the source/s);
    await page.mouse.click(5, 5);
    assert.equal(await panel.count(), 0);

    await page.evaluate(() => addEventListener("beforeprint", () => (window.printed = document.body.querySelector("tbody").textContent)));
    await page.pdf();
    assert.match(await page.evaluate(() => window.printed), /C4, refuted\. “Eastmere has 30 berths”/);
  },

  async address(page) {
    const panel = page.getByRole("dialog");
    const hash = () => page.evaluate(() => location.hash);
    const isClosed = () => page.waitForFunction(() => !location.hash && !document.getElementById("panel").open);
    assert.equal(await page.locator("main h2").first().textContent(), "Summary");

    await press(page, /^12/);
    assert.equal(await hash(), "#C1");
    assert.equal(await panel.locator("mark").first().textContent(), "It has 12 berths on two quays");
    assert.doesNotMatch(await panel.textContent(), /[*#]/);
    await press(page, /^\$900K/);
    assert.equal(await hash(), "#C5");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await press(page, "Copy link");
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `${address}#C5`);
    await page.goBack();
    await isClosed();
    assert.equal(await focused(page), "$900K, weakened");

    await press(page, "The town");
    assert.equal(await hash(), "#E1:operator");
    await page.reload();
    assert.equal(await panel.locator("h2").textContent(), "The town");
    await page.keyboard.press("Escape");
    await isClosed();
    assert.equal(await focused(page), "The town");

    await page.getByRole("link", { name: "C1" }).click();
    await press(page, "Close");
    await isClosed();
    assert.equal(await focused(page), "C1");
    await page.goto(`${address}#C4`);
    await page.goto(`${address}#C99`);
    assert.match(await page.getByRole("alert").textContent(), /C99, which is not in this report/);
    assert.equal(await panel.count(), 0);

    for (const [query, rows, marked] of [
      ["ferries", ["St Mary’s Ferry"], ["Ferry"]],
      ["company", ["St Mary’s Ferry"], ["companies"]],
      ["mary's", ["St Mary’s Ferry"], ["Mary’s"]],
      ["“12 berths on”", ["Northhaven"], ["12 berths on"]],
      ['"berths 12"', [], []],
      ["port of", ["Northhaven"], ["of", "Port", "of"]],
      ["register.md", [], []],
    ]) {
      await page.getByRole("searchbox").fill(query);
      assert.deepEqual(await names(page), rows, query);
      assert.deepEqual((await page.locator("tbody mark").allTextContents()).sort(), marked.sort(), query);
    }
    await page.getByRole("searchbox").fill("");

    await page.evaluate(() => addEventListener("beforeprint", () => (window.printed = document.body.querySelector("tbody").textContent)));
    await page.pdf();
    const printed = await page.evaluate(() => window.printed);
    assert.match(printed, /evidence: “Source states: 'Only 9 berths remain in use'” Harbour register/);
    assert.match(printed, /“It handles no cargo” https:\/\/rival\.example\/news\. This quote was not found.*verdict was set aside/);
  },

  async changes(page) {
    const panel = page.getByRole("dialog");
    assert.match(await page.locator("main section").first().textContent(), /Conclusions.*Northhaven leads.*its basis has changed/s);
    await press(page, /^11 ?corrected by a person/);
    assert.match(await panel.textContent(), /on 2030-01-03, from 12\. Reason: One has silted up/);
    await press(page, /^\$1\.2M/);
    assert.match(await panel.textContent(), /Was \$1M until 2030-01-02handles \$1M/);
    await press(page, "Needs a look");
    assert.deepEqual(await names(page), ["Largest"]);
  },

  async sorting(page) {
    for (const [column, order] of [["Opened", "abcde"], ["Value", "cedab"], ["Rocket", "dbcea"]]) {
      await press(page, new RegExp(`^${column}`));
      assert.equal((await names(page)).join(""), order, column);
    }
  },

  async markup(page) {
    assert.equal(await page.title(), "Ports </title><img src=x>");
    assert.match((await names(page)).at(-1), /^<\/script><!--<img src=x/);
    const values = await page.locator("tbody tr").last().getByRole("button").all();
    assert.equal(values.length, 6);
    for (const value of values) {
      await value.click();
      assert.match(await page.getByRole("dialog").textContent(), /javascript:alert\(1\)/);
      assert.equal(await page.locator('img, [onerror], a:not([href^="https://"], [href^="#"], [href^="../sources/"])').count(), 0);
    }
    await page.keyboard.press("Escape");
    await page.setViewportSize({ width: 360, height: 740 });
    assert(await fitsWidth(page));
  },

  async large(page) {
    assert.equal((await names(page)).length, 100);
    await press(page, "Show 100 more");
    assert.equal((await names(page)).length, 200);
    for (const _ of ["ascending", "descending"]) await press(page, /^Quays/);
    assert.equal((await names(page))[0], "Port 5000");
    await page.getByRole("searchbox").fill("port 4999");
    assert.deepEqual(await names(page), ["Port 4999"]);
    await page.getByRole("searchbox").fill("");
    await press(page, /^Refuted$/);
    assert.deepEqual(await names(page), ["Port 4321"]);
    await page.goto(`${address}#C15000`);
    assert.equal(await page.getByRole("dialog").locator("mark").textContent(), "on two quays");
  },
};

(async () => {
  const find = ["-c", 'command -v "${CHROMIUM:-chromium}"'];
  const executablePath = execFileSync("sh", find, { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, colorScheme: "light", offline: true });
    page.setDefaultTimeout(120_000);
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    await page.goto(address);
    assert.deepEqual(faults, []);
    await scenarios[scenario](page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
})();

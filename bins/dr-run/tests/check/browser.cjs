// Drives the page of a check in headless Chromium: node browser.cjs PAGE
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function read(page) {
  const panel = page.locator("aside:visible");
  const sentence = (words) => page.locator("main a.claim", { hasText: words });
  assert.equal(await page.locator("h1").textContent(), "1 of 7 cited claims supported");
  assert.match(await page.locator("main").textContent(), /<b onclick="x\(\)">no markup/);
  assert.equal(await panel.count(), 0);

  await sentence("opened in 1932").click();
  assert.equal(await panel.locator("mark").textContent(), "opened to traffic in 1932");
  assert.match(await panel.locator("figcaption a").getAttribute("href"), /\/mill$/);

  await sentence("painted green").focus();
  await page.keyboard.press("Enter");
  assert.match(await panel.textContent(), /contradicted.*always been painted red/s);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await panel.count(), 0);
  assert.match(await page.evaluate(() => document.activeElement.textContent), /painted green/);

  await page.setViewportSize({ width: 360, height: 700 });
  await page.locator("header a", { hasText: "Tolls ended" }).click();
  assert.match(await panel.textContent(), /dead.*does not exist/s);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

(async () => {
  const program = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], { encoding: "utf8" });
  const browser = await chromium.launch({ executablePath: program.trim(), args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true });
    const [address, noise] = [pathToFileURL(process.argv[2]).href, []];
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => noise.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address) || noise.push(request.url()));
    await page.goto(address);
    await read(page);
    assert.deepEqual(noise, []);
  } finally {
    await browser.close();
  }
})();

// node look.mjs CHROMIUM PAGE TASK: opens that task's row, wide and light and then narrow and dark, and prints what is seen.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, file, task] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const looks = [];
for (const [width, colorScheme] of [[1200, "light"], [360, "dark"]]) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);

  const row = page.locator("details.task", { has: page.locator("summary .text", { hasText: task }) });
  const shown = (selector) => row.locator(`${selector}:visible`).allTextContents();
  const background = (locator) => locator.first().evaluate((node) => getComputedStyle(node).backgroundColor);
  const addedBefore = await shown("ins");
  await row.locator("summary").first().click();
  const look = {
    addedBefore,
    added: await shown("ins"),
    removed: await shown("del"),
    files: await shown(".file code"),
    colours: [await background(page.locator("body")), await background(row.locator("ins")), await background(row.locator("del"))],
    scrollsSideways: await page.evaluate(() => document.documentElement.scrollWidth > innerWidth),
    requests: requests.length,
  };
  await page.locator(".needs a").first().click();
  looks.push({ ...look, openRows: await page.locator("details.task[open] > summary .text").allTextContents() });
}
await browser.close();
console.log(JSON.stringify(looks));

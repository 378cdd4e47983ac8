// The demo's main flows in an ordinary Firefox, by WebDriver BiDi. Playwright needs a Firefox of its own making.
import puppeteer from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startSayso } from "../support/sayso.ts";

let sayso;
let browser;

beforeAll(async () => {
  sayso = await startSayso("demo", "--turns-per-minute", "0");
  browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
});

afterAll(() => Promise.all([browser?.close(), sayso?.stop()]));

async function openShop(viewport = { width: 1280, height: 800 }) {
  const profile = await browser.createBrowserContext();
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport(viewport);
  await page.goto(sayso.shopUrl);
  const find = (selector) => page.waitForSelector(`sayso-assistant >>> ${selector}`, { visible: true });
  const read = async (selector, property = "innerText") =>
    (await find(selector)).evaluate((element, property) => element[property], property);
  const press = async (selector) => (await find(selector)).click();
  const shows = (pattern) => expect.poll(() => read(".scroller")).toMatch(pattern);
  async function say(words) {
    await press("textarea");
    await page.keyboard.type(words);
    await page.keyboard.press("Enter");
  }
  await find(".slash");
  return { page, errors, find, read, press, shows, say };
}

test("a client action runs, a typed yes is refused, and a tap after a reload refunds", async () => {
  const { page, errors, press, shows, say } = await openShop();
  await say("Show me the late orders");
  await shows(/4 in all/);
  expect(await page.$$eval("tbody th", (cells) => cells.length)).toBe(4);
  await say("Refund $20 on order A-1042");
  await shows(/High risk/);
  await say("yes");
  await shows(/needs a tap/);
  await page.reload();
  await press("[part=confirm]:enabled");
  await shows(/\$108\.50 is left/);
  await expect
    .poll(() => page.$eval('[data-order="A-1042"] .refunded', (cell) => cell.textContent))
    .toBe("$20.00");
  expect(errors).toEqual([]);
});

test("a form checks its values, and its thread is listed in the history", async () => {
  const { page, find, read, press, shows, say } = await openShop();
  await press("textarea");
  await page.keyboard.type("/refund");
  await press("[role=option]");
  await (await find("[name=orderId]")).type("A-1043");
  await (await find("[name=amount]")).type("0\n");
  expect(await read(".problem")).toBe("Amount must be at least 0.01");
  await page.keyboard.type("1\n");
  await press("[part=decline]:enabled");
  await shows(/Declined/);
  await press('[aria-label="New thread"]');
  await say("Show all orders");
  await shows(/The table shows all/);
  await press("[aria-label=History]");
  await expect.poll(() => read(".threads")).toContain("Refund an order");
});

test("on a phone the box grows, the draft outlives a reload, and the focus stays inside", async () => {
  const { page, find, read } = await openShop({ width: 360, height: 740 });
  const words = "These words are too many for a single line on so narrow a screen as this one.";
  const oneLine = await read("textarea", "offsetHeight");
  await (await find("textarea")).type(words);
  await page.reload();
  await expect.poll(() => read("textarea", "value")).toBe(words);
  expect(await read("textarea", "offsetHeight")).toBeGreaterThan(oneLine);
  for (let press = 0; press < 20; press++) {
    await page.keyboard.press("Tab");
    expect(await page.evaluate("document.activeElement.localName")).toBe("sayso-assistant");
  }
});

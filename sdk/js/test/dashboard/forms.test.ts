// Second presses, lost requests, refusals and colleagues' changes, as the dashboard's forms meet them.
import { text } from "node:stream/consumers";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, shopPage } from "../support/browser.ts";
import { type Sayso, startSayso } from "../support/sayso.ts";
import {
  button,
  pause,
  resume,
  reviewImport,
  saved,
  setting,
  submit,
  toNextPage,
  tryMessage,
} from "./steps.ts";

let sayso: Sayso;
let browser: Browser;
let profile: BrowserContext;

beforeAll(async () => {
  sayso = await startSayso("demo", "--turns-per-minute", "0");
  browser = await launchBrowser();
  profile = await browser.newContext({ baseURL: sayso.url, viewport: { width: 1360, height: 800 } });
  profile.setDefaultTimeout(15_000);
  await profile.request.get(sayso.dashboardUrl);
});

afterAll(() => Promise.all([browser?.close(), sayso?.stop()]));

/** Opens a page of the shop's dashboard in a new tab. */
async function open(path: string) {
  const page = await profile.newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(path.startsWith("/") ? path : `/apps/shop/${path}`);
  return page;
}

/** Holds back the page's posts until they are released, and counts them. */
async function holdPosts(page: Page) {
  const held = { count: 0, release: () => {} };
  const released = new Promise<void>((resolve) => {
    held.release = resolve;
  });
  await page.route("**/*", async (route) => {
    if (route.request().method() === "POST") {
      held.count++;
      await released;
    }
    await route.fallback();
  });
  return held;
}

const main = (page: Page) => page.getByRole("main").innerText();
const failure = (page: Page) => page.locator("#failure");

test("a second press makes one change, and its secret is shown", async () => {
  const page = await open("settings/keys");
  const posts = await holdPosts(page);
  await button(page, "Rotate the publish key").click();
  await toNextPage(page, async () => {
    await button(page, "Make a new key").dblclick();
    await button(page, "Make a new key").press("Enter");
    posts.release();
  });
  const headers = { Authorization: `Bearer ${await page.locator(".snippet pre").innerText()}` };
  expect((await fetch(`${sayso.url}/v1/apps/shop/registry`, { headers })).status).toBe(200);

  await page.goto("/apps");
  await page.getByLabel("App id").fill("crm");
  await toNextPage(page, () => button(page, "Create app").dblclick());
  expect(await main(page)).toContain("SAYSO_PUBLISH_KEY=");
  expect(posts.count).toBe(2);
});

test("reloading an invitation makes no other", async () => {
  const page = await open("settings/members");
  await submit(page, "Make an invitation link");
  await page.reload();
  expect(await button(page, "Revoke").count()).toBe(1);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a switch whose request fails springs back, and the error stays", async () => {
  const page = await open("registry");
  const enabled = setting(page, "Enabled", "cancel_order");
  await page.route("**/registry", (route) => route.abort("internetdisconnected"), { times: 1 });
  await enabled.click();
  await expect.poll(() => failure(page).innerText()).toContain("did not answer");
  expect(await enabled.isChecked()).toBe(true);
  expect(await failure(page).evaluate((notice) => notice.getAnimations({ subtree: true }).length)).toBe(0);

  await saved(page, "cancel_order", enabled.click());
  expect([await enabled.isChecked(), await failure(page).isVisible()]).toEqual([false, false]);
});

test("a form keeps its words when the wait ends unanswered, or its person is signed out", async () => {
  const page = await open("settings/webhook");
  const url = page.getByLabel("Webhook URL");
  await url.fill("https://shop.example/events");
  await page.route("**/webhook", () => {}, { times: 1 });
  await url.evaluate((field: HTMLInputElement) => field.form?.setAttribute("data-wait", "0.05"));
  await button(page, "Save").click();
  await expect.poll(() => failure(page).innerText()).toContain("did not answer");

  await url.evaluate((field: HTMLInputElement) => field.form?.removeAttribute("data-wait"));
  const cookies = await profile.cookies();
  await profile.clearCookies();
  await button(page, "Save").click();
  await expect.poll(() => failure(page).innerText()).toContain("signed out");
  await profile.addCookies(cookies);
  expect([await url.inputValue(), await url.isEditable()]).toEqual(["https://shop.example/events", true]);
});

test("quick changes end at the last value, with no conflict with oneself", async () => {
  const page = await open("registry");
  const [enabled, tier] = [setting(page, "Enabled", "get_order"), setting(page, "Risk tier", "get_order")];
  const other = setting(page, "Enabled", "list_orders");
  const posts = await holdPosts(page);
  await enabled.click();
  await enabled.click();
  await tier.press("ArrowDown");
  await tier.press("ArrowDown");
  await other.click();
  posts.release();
  await saved(page, "list_orders", Promise.resolve());
  const shown = async () => [await enabled.isChecked(), await tier.inputValue(), await other.isChecked()];
  expect(await shown()).toEqual([true, "high", false]);
  expect(await page.getByRole("alert").count()).toBe(0);
  await page.reload();
  expect(await shown()).toEqual([true, "high", false]);
});

test("a refused form keeps its typed key, and names its own fields", async () => {
  await profile.request.post("/apps", { form: { id: "notes" } });
  const page = await open("/apps/notes/settings/model");
  const key = page.locator("[name=modelKey]");
  await page.locator("[name=modelUrl]").fill("https://llm.example.com/v1");
  await key.fill("the-typed-key");
  await submit(page, "Save");
  expect(await page.getByRole("alert").innerText()).toBe("Model: name the model to use at this base URL");
  await page.locator("[name=model]").fill("small");
  await submit(page, "Save");
  expect(await key.getAttribute("placeholder")).toContain("A key is stored");

  await page.goto("/apps/shop/settings/data");
  await page.locator("[name=sub]").first().fill("mayya");
  await submit(page, "Download");
  expect(await page.getByRole("alert").innerText()).toContain("holds nothing on this user");
  expect(await page.locator("[name=sub]").first().inputValue()).toBe("mayya");
});

test("a page that was opened earlier shows a colleague's change before it saves", async () => {
  const [mine, theirs] = [await open("settings/budgets"), await open("settings/budgets")];
  await theirs.getByLabel("For the whole app").fill("9e6");
  await submit(theirs, "Save");
  await mine.getByLabel("For each org").fill("5000000");
  await submit(mine, "Save");
  expect(await mine.getByRole("alert").innerText()).toContain("was set to 9000000");
  await submit(mine, "Save");
  const budgets = await Promise.all(
    ["For the whole app", "For each org"].map((label) => mine.getByLabel(label).inputValue()),
  );
  expect(budgets).toEqual(["9000000", "5000000"]);

  await pause(theirs, "Back at noon");
  await mine.setViewportSize({ width: 1360, height: 500 });
  await mine.getByText("Spent today").scrollIntoViewIfNeeded();
  await pause(mine, "Back soon");
  expect((await mine.getByRole("alert").boundingBox())?.y).toBeGreaterThan(-1);
  expect(await main(mine)).toMatch(/Back at noon.*Your change was not made/s);
  await button(mine, "Use my message").click();
  await expect.poll(() => main(mine)).toContain("Back soon");
  await resume(mine);
});

test("Try it draws Markdown, and Pause leaves the page as it was", async () => {
  const page = await open("try?every=on&roles=support+agent");
  await tryMessage(page, "What can you do?");
  expect(await page.locator(".reply li").count()).toBeGreaterThan(1);
  const message = page.getByRole("textbox", { name: "Message", exact: true });
  await message.fill("Half a thought");
  await pause(page, "");
  await resume(page);
  expect([await message.inputValue(), await page.locator(".reply").count()]).toEqual(["Half a thought", 1]);
});

test("an export follows the filters as they are typed", async () => {
  const page = await open("audit");
  await page.getByLabel("Type").selectOption("publish");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export JSON Lines").click(),
  ]);
  const lines = (await text(await download.createReadStream())).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).type)).toEqual(["publish"]);
});

test("a trainee's timeline says why a refund was hidden", async () => {
  const page = await open("conversations");
  const shop = shopPage(page);
  await page.goto(sayso.shopUrl);
  await shop.signInAs("theo");
  await shop.say("Refund $20 on order A-1042");
  await page.goto("/apps/shop/conversations");
  await toNextPage(page, () => page.getByRole("link", { name: "theo" }).click());
  await page.getByText("hidden, and why").first().click();
  expect(await main(page)).toMatch(
    /The user's permissions: orders\.read.*lacks the permission \S+ refund_order/s,
  );
});

test("an import ticks all at once, questions a space, and can bring back what it left out", async () => {
  const page = await open("registry");
  await reviewImport(page);
  const [boxes, ticked] = [page.getByRole("checkbox"), page.getByRole("checkbox", { checked: true })];
  const count = await boxes.count();
  await page.getByRole("button", { name: /^Untick all/ }).click();
  await boxes.first().check();
  await page.getByLabel("Permissions of").first().fill("a b");
  await submit(page, "Publish");
  expect(await page.getByRole("alert").innerText()).toContain("“a b” would be one permission");
  await page.getByLabel("Permissions of").first().fill("a, b");
  await submit(page, "Publish");

  await reviewImport(page);
  expect([await boxes.count(), await ticked.count()]).toEqual([count - 1, 0]);
  await page.getByRole("button", { name: /^Tick all/ }).click();
  await submit(page, "Publish");
  await reviewImport(page);
  expect(await boxes.count()).toBe(0);
});

test.each(["Filter", "Export CSV"])("%s keeps the page while offline, and works afterwards", async (name) => {
  const page = await open("audit");
  await page.locator("[name=user]").fill("maya");
  await page.route("**/*", (route) => route.abort("internetdisconnected"));
  await button(page, name).click();
  await expect.poll(() => failure(page).innerText()).toContain("did not answer");
  expect(await page.locator("[name=user]").inputValue()).toBe("maya");

  await page.unroute("**/*");
  // Closing a page in the middle of a navigation can hang, so the test waits for its end.
  const ended =
    name === "Filter" ? page.waitForURL(/user=maya/) : page.waitForEvent("download").then((d) => d.path());
  await Promise.all([page.waitForRequest(/user=maya/), ended, button(page, name).click()]);
});

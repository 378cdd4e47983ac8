import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

/** Starts the Chromium that CHROMIUM names, or else the one on the PATH, or else Playwright's. */
export function launchBrowser(...flags: string[]): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  return chromium.launch({
    ...(executablePath && { executablePath }),
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}

/** The widget in a page, in the words of the person who uses it. */
export function widgetIn(page: Page) {
  const widget = page.locator("sayso-assistant");
  const composer = widget.getByRole("textbox", { name: "Message" });
  const button = (name: string) => widget.getByRole("button", { name, exact: true });
  /** Waits until no run is under way, and the widget has drawn that. */
  const settled = async () => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await widget.locator('.log[aria-busy="false"]').waitFor({ state: "attached" });
  };
  return {
    page,
    widget,
    composer,
    button,
    settled,
    log: widget.getByRole("log"),
    cards: widget.locator(".card"),
    lastReply: () => widget.locator(".text.assistant").last().innerText(),
    async say(words: string) {
      await composer.fill(words);
      await composer.press("Enter");
      await settled();
    },
    async press(name: string) {
      await button(name).click();
      await settled();
    },
    async reload() {
      await page.reload();
      await settled();
    },
  };
}

/** The demo shop's page. */
export function shopPage(page: Page) {
  const widget = widgetIn(page);
  return {
    ...widget,
    orders: () => page.locator("tbody th").allInnerTexts(),
    refunded: (order: string) => page.locator(`[data-order="${order}"] .refunded`).innerText(),
    async signInAs(user: string) {
      await Promise.all([page.waitForEvent("load"), page.getByLabel("Signed in as").selectOption(user)]);
      await widget.settled();
    },
  };
}

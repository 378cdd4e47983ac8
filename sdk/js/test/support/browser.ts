import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

const commonFlags = ["--disable-gpu", "--disable-quic"];
const fullChromiums = ["chromium", "chromium-browser", "google-chrome"];

/** Returns the browser that CHROMIUM names, or else the first of these programs that is on the PATH. */
function findBrowser(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
}

/**
 * Starts an installed Chromium, or else Playwright's. It prefers the headless shell, which has the same
 * engine and opens a new profile for a third of the CPU.
 */
export function launchBrowser(...flags: string[]): Promise<Browser> {
  const executablePath = findBrowser(["chromium-headless-shell", ...fullChromiums]);
  // A test's page closes long before optimising its scripts would pay.
  const args = [...commonFlags, "--js-flags=--disable-optimizing-compilers", ...flags];
  return chromium.launch({ executablePath, args });
}

/** Starts a full Chromium. Tests of the microphone need one, because the headless shell cannot ask for it. */
export function launchFullBrowser(...flags: string[]): Promise<Browser> {
  const executablePath = findBrowser(fullChromiums);
  return chromium.launch({ executablePath, channel: "chromium", args: [...commonFlags, ...flags] });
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
    await widget.locator('.loading[aria-busy="true"]').first().waitFor({ state: "detached" });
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

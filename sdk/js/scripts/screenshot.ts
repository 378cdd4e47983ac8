// Remakes docs/images/shop.png from the real demo.
import { launchBrowser, shopPage } from "../test/support/browser.ts";
import { startSayso } from "../test/support/sayso.ts";

const sayso = await startSayso("demo");
try {
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, deviceScaleFactor: 1.5 });
  await page.goto(sayso.shopUrl);
  const shop = shopPage(page);
  await shop.say("Show me the late orders");
  await shop.say("Refund $20 on order A-1042");
  await shop.button("Confirm refund").click({ trial: true });
  await page.mouse.move(0, 0);
  await shop.composer.blur();
  await page.screenshot({ animations: "disabled", path: "../../docs/images/shop.png" });
  await browser.close();
} finally {
  await sayso.stop();
}

// The tour's walk through the demo's wording: a draft, a scenario that is run on it, and the change going live.
import type { Page } from "playwright-core";
import { button, type Look, submit } from "./steps.ts";

export async function tourWording(page: Page, look: Look) {
  await page.goto("/apps/shop/wording/scenario");
  await look("scenario", page);
  await submit(page, "Save the scenario");
  await page.goto("/apps/shop/wording/text?key=actions/refund_order/title");
  await page.getByRole("textbox", { name: "Text" }).fill("Give money back");
  await submit(page, "Save to my draft");
  await page.getByRole("heading", { name: "Your draft" }).waitFor();
  await look("wording", page);
  await page.goto("/apps/shop/wording/text?key=greeting");
  await page.getByRole("textbox", { name: "Text" }).fill("Ahoy");
  await submit(page, "Save to my draft");
  await page.getByRole("heading", { name: "Your draft" }).waitFor();
  await page.goto("/apps/shop/try");
  await page.getByLabel("Chat on my draft wording").check();
  await page.getByText("Ahoy").waitFor();
  await page.goto("/apps/shop/wording");
  await submit(page, "Discard Greeting");
  await page.getByText("The edit is discarded").waitFor();
  await button(page, "Run the scenarios on it").click();
  await page.getByText("passed on your draft").waitFor();
  await look("scenarios", page);
  await page.goto("/apps/shop/wording");
  await page.getByLabel("Reason").fill("Plainer words");
  await submit(page, "Make it live");
  await page.getByRole("link", { name: "Title of refund_order" }).click();
  await page.getByText("Live override").waitFor();
  await look("wording-text", page);
  await submit(page, "Reset now");
  await page.goto("/apps/shop/");
  await look("overview-wording", page);
}

// Walks through every page of the dashboard, and stops at each to let it be looked at.
import type { Browser, Page } from "playwright-core";
import type { Sayso } from "../support/sayso.ts";
import {
  button,
  createAccount,
  delegateInTheShop,
  invite,
  newProfile,
  openLink,
  republish,
  saved,
  setting,
  submit,
  useTheShop,
} from "./steps.ts";

export type Look = (name: string, page: Page) => Promise<void>;

const appPages = [
  "",
  "registry",
  "registry/versions",
  "try",
  "conversations",
  "audit",
  "audit/unknown",
  "settings",
  "settings/keys",
  "settings/members",
];

async function visit(page: Page, look: Look, prefix: string, paths: string[]) {
  for (const path of paths) {
    const response = await page.goto(`/apps/shop/${path}`);
    if (!response?.ok()) throw new Error(`${path} answered ${response?.status()}`);
    await look(prefix + (path.replaceAll(/\W+/g, "-") || "overview"), page);
  }
}

/** Tours an install that `serve` has just started. Returns the browser's errors. */
export async function tourNewInstall(browser: Browser, sayso: Sayso, look: Look) {
  const { page, errors } = await newProfile(browser, sayso);
  await page.goto("/");
  await look("sign-in", page);
  await page.getByLabel("Name").fill("nobody");
  await page.getByLabel("Password").fill("a guess");
  await submit(page, "Sign in");
  await look("sign-in-refused", page);
  await page.goto("/link");
  await look("link", page);
  await openLink(page, sayso.dashboardUrl);
  await look("set-up", page);
  await createAccount(page, "operator");
  await look("empty-apps", page);
  await page.getByLabel("App id").fill("shop");
  await submit(page, "Create app");
  await look("credentials", page);
  await visit(page, look, "empty-", [
    ...appPages,
    "settings/tokens",
    "settings/model",
    "settings/budgets",
    "settings/voice",
    "settings/webhook",
    "settings/data",
    "registry/import",
  ]);
  await page.goto("/apps/shop/registry/import");
  await page.getByLabel("OpenAPI file").setInputFiles("../../internal/openapi/testdata/styles.yaml");
  await submit(page, "Review");
  await look("import-review", page);
  await page.goto("/apps/none/");
  await look("not-found", page);
  await page.close();
  return errors;
}

/** Tours the demo, after people have used it. Returns the browser's errors. */
export async function tourDemo(browser: Browser, sayso: Sayso, look: Look) {
  const { page: operator, errors } = await newProfile(browser, sayso);
  const { page, errors: memberErrors } = await newProfile(browser, sayso);
  await delegateInTheShop(page, sayso);
  await useTheShop(operator, sayso);
  await operator.goto(sayso.dashboardUrl);

  await openLink(page, await invite(operator, "Product"));
  await look("invitation", page);
  await createAccount(page, "product@example.com");
  await page.goto("/apps/shop/registry");
  await saved(page, "expedite_order", setting(page, "Risk tier", "expedite_order").selectOption("high"));
  await saved(page, "cancel_order", setting(page, "Enabled", "cancel_order").uncheck());
  await visit(page, look, "product-", ["registry", "settings"]);
  await button(page, "Pause").click();
  await look("pause", page);
  await page.getByLabel("Message for users").fill("We are looking into a problem with refunds.");
  await submit(page, "Pause now");
  await look("paused", page);
  await submit(page, "Resume");
  await page.goto("/account");
  await look("account", page);
  await openLink(page, sayso.run("recover", "product@example.com"));
  await look("recovery", page);

  await invite(operator, "Viewer");
  await look("invited", operator);
  await button(operator, "Change product@example.com").click();
  await look("change-member", operator);
  await republish(operator, sayso);
  await look("rotated", operator);
  await operator.goto("/apps/shop/settings");
  await button(operator, "Send a test").click();
  await operator.getByText("Passed in").waitFor();
  await look("backend-test", operator);

  const full = appPages.filter((path) => !path.startsWith("settings"));
  const details = [
    "registry/action?name=refund_order",
    "assistants",
    "try?every=on&roles=support+agent",
    "try?assistant=analyst",
    "delegations",
    "delegations/routines",
    "delegations/activity",
    "registry/versions/2",
    "registry/versions/1/rollback",
  ];
  await visit(operator, look, "", [...full, ...details]);
  for (const [name, user] of Object.entries({ timeline: "maya", "shared-timeline": "Shared thread" })) {
    await operator.goto("/apps/shop/conversations");
    await operator.getByRole("link", { name: user }).click();
    await operator.waitForURL("**/conversations/*");
    await look(name, operator);
  }
  for (const path of ["apps", "people"]) {
    await operator.goto(`/${path}`);
    await look(path, operator);
  }
  await Promise.all([operator.close(), page.close()]);
  return [...errors, ...memberErrors];
}

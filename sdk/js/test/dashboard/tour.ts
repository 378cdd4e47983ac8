// Walks through every page of the dashboard, and stops at each to let it be looked at.
import type { Browser, Page } from "playwright-core";
import type { Sayso } from "../support/sayso.ts";
import { tourConnections } from "./connections.ts";
import { tourCustomers } from "./customers.ts";
import { tourKnowledge } from "./knowledge.ts";
import { tourMCPConnection } from "./mcp-connections.ts";
import {
  addApprovalRule,
  button,
  createAccount,
  delegateInTheShop,
  invite,
  type Look,
  leaveRequestsUnmet,
  newProfile,
  openLink,
  pause,
  republish,
  resume,
  reviewImport,
  saved,
  setting,
  submit,
  tryMessage,
  useTheShop,
} from "./steps.ts";
import { tourWording } from "./wording.ts";

const appPages = [
  "",
  "registry",
  "registry/versions",
  "try",
  "conversations",
  "unmet",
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
    "settings/mcp",
    "settings/webhook",
    "settings/data",
    "registry/import",
    "knowledge",
  ]);
  await reviewImport(page);
  await look("import-review", page);
  await tourConnections(page, sayso, look);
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
  await leaveRequestsUnmet(operator, sayso);
  await operator.goto(sayso.dashboardUrl);

  await openLink(page, await invite(operator, "Product"));
  await look("invitation", page);
  await createAccount(page, "product@example.com");
  await page.goto("/apps/shop/registry");
  await saved(page, "expedite_order", setting(page, "Risk tier", "expedite_order").selectOption("high"));
  await saved(page, "cancel_order", setting(page, "Enabled", "cancel_order").uncheck());
  await addApprovalRule(page, "100");
  await page.getByText("Added by").waitFor();
  await addApprovalRule(page, "1,000");
  await page.getByText("must be numbers").waitFor();
  await look("rule-refused", page);
  await visit(page, look, "product-", ["registry", "settings"]);
  await button(page, "Pause").click();
  await look("pause", page);
  await pause(operator, "We are looking into a problem with refunds.");
  await page.getByLabel("Message for users").fill("Back at noon.");
  await button(page, "Pause now").click();
  await button(page, "Use my message").waitFor();
  await look("paused", page);
  await resume(page);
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

  await operator.goto("/apps/shop/settings/budgets");
  await sayso.sql(
    `UPDATE apps SET settings = (settings::jsonb || '{"appBudget":9000000}')::json, version = version + 1`,
  );
  await submit(operator, "Save");
  await look("conflict", operator);
  await operator.route("**/budgets", (route) => route.fulfill({ status: 408 }), { times: 1 });
  await button(operator, "Save").click();
  await button(operator, "Dismiss").waitFor();
  await look("no-answer", operator);
  await operator.goto("/apps/shop/try?every=on&roles=support+agent");
  await tryMessage(operator, "What can you do?");
  await look("try-chat", operator);

  const full = appPages.filter((path) => !path.startsWith("settings"));
  const details = [
    "registry/action?name=refund_order",
    "assistants",
    "conversations?q=nowhere",
    "try?assistant=analyst",
    "delegations",
    "delegations/routines",
    "delegations/activity",
    "registry/versions/2",
    "registry/versions/1/rollback",
  ];
  await visit(operator, look, "", [...full, ...details]);
  await tourKnowledge(operator, sayso, look);
  await tourWording(operator, look);
  for (const [name, user] of Object.entries({ timeline: "maya", "shared-timeline": "Shared thread" })) {
    await operator.goto("/apps/shop/conversations");
    await operator.getByRole("link", { name: user }).click();
    await operator.waitForURL("**/conversations/*");
    if (name === "timeline") await operator.getByText("hidden, and why").first().click();
    await look(name, operator);
  }
  await tourMCPConnection(operator, look);
  await operator.goto("/prices");
  await operator.getByRole("combobox", { name: "Model" }).fill("stand-in");
  await operator.getByRole("spinbutton", { name: "Input", exact: true }).fill("1.25");
  await operator.getByRole("spinbutton", { name: "Output" }).fill("10");
  await submit(operator, "Save price");
  await look("prices", operator);
  await visit(operator, look, "", ["cost"]);
  await tourCustomers(operator, look);
  for (const path of ["apps", "people"]) {
    await operator.goto(`/${path}`);
    await look(path, operator);
  }
  await Promise.all([operator.close(), page.close()]);
  return [...errors, ...memberErrors];
}

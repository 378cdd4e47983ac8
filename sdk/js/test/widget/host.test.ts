// The widget on pages that replace their body, have shortcuts or hold the focus, with the real libraries.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { bundle, siteForTests } from "../support/fixture.ts";

const { site, open } = siteForTests();

test("it outlives a link that Turbo follows, and the way back", async () => {
  const app = await open({
    bypassCSP: true,
    body: '<a href="?page=2">Next</a>',
    script: await bundle('import "@hotwired/turbo"'),
  });
  const html = await (await fetch(app.page.url())).text();
  await app.page.route(/page=2/, (route) =>
    route.fulfill({ contentType: "text/html", body: html.replace("<h1>Shop", "<h1>Second") }),
  );
  await app.say("Hello");
  await app.composer.fill("Half a thought");
  await app.page.evaluate("window.sameDocument = true");
  for (const [go, heading] of [
    [() => app.page.getByRole("link", { name: "Next" }).click(), "Second"],
    [() => app.page.evaluate("history.back()"), "Shop"],
  ] as const) {
    await go();
    await app.page.getByRole("heading", { name: heading }).waitFor();
    expect([await app.widget.count(), await app.page.evaluate("sameDocument")]).toEqual([1, true]);
    expect([await app.lastReply(), await app.composer.inputValue()]).toEqual([
      "You said: Hello",
      "Half a thought",
    ]);
  }
});

test("inline, it returns with its target", async () => {
  const app = await open({ tag: 'data-mode="inline" data-target="#help"', body: '<div id="help"></div>' });
  await app.say("Hello");
  await app.page.evaluate('document.querySelector("#help").remove()');
  await app.page.evaluate(
    'document.body.append(Object.assign(document.createElement("div"), { id: "help" }))',
  );
  expect(await app.lastReply()).toBe("You said: Hello");
});

test("typing sets off none of the page's shortcuts", async () => {
  const app = await open({
    body: "<input>",
    script: `for (const name of ["keydown", "keypress", "keyup"])
      document.addEventListener(name, ({ key }) => key === "/" && document.querySelector("input").focus())`,
  });
  await app.composer.click();
  await app.page.keyboard.type("take 1/2 off");
  expect(await app.composer.inputValue()).toBe("take 1/2 off");
});

const modals = {
  Bootstrap: {
    body: '<div class="modal" tabindex="-1"><div class="modal-dialog"><input aria-label="Name"></div></div>',
    source: 'import { Modal } from "bootstrap"; new Modal(document.querySelector(".modal")).show()',
  },
  Radix: {
    body: '<div id="root"></div>',
    source: `import * as Dialog from "@radix-ui/react-dialog"; import { createRoot } from "react-dom/client";
      createRoot(document.querySelector("#root")).render(<Dialog.Root defaultOpen><Dialog.Portal><Dialog.Overlay />
        <Dialog.Content><Dialog.Title>Edit</Dialog.Title><input aria-label="Name" /></Dialog.Content></Dialog.Portal></Dialog.Root>)`,
  },
};

test.each(Object.entries(modals))(
  "it can be used beside a %s modal, which stays open",
  async (_, { body, source }) => {
    const app = await open({ tag: "", bypassCSP: true, body, script: await bundle(source) });
    const name = app.page.getByLabel("Name");
    await name.click();
    await app.widget.locator(".launcher").click();
    await name.click();
    await app.widget.locator("textarea").click();
    await app.page.keyboard.type("Hello\n");
    await app.widget.locator(".log").getByText("You said: Hello").waitFor();
    await app.page.keyboard.press("Escape");
    await app.widget.locator(".launcher").waitFor();
    expect([await name.isVisible(), await name.inputValue()]).toEqual([true, ""]);
    await name.click();
    await app.page.keyboard.press("Escape");
    await name.waitFor({ state: "hidden" });
  },
);

test("a token URL on another origin gets its cookies, and a refusal there has a hint", async () => {
  let token = () => "";
  const server = createServer(({ headers }, response) => {
    const cors = { "access-control-allow-origin": site.origin, "access-control-allow-credentials": "true" };
    response
      .writeHead(headers.cookie === "session=1" ? 200 : 401, cors)
      .end(JSON.stringify({ token: token() }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`;
  const app = await open({ tag: `data-open data-token-url="${url}"`, bypassCSP: true });
  token = app.token;
  await expect.poll(() => app.errors.join()).toContain("answered 401. On another origin, it must send");
  await app.profile.addCookies([{ name: "session", value: "1", url }]);
  await app.say("Hello");
  expect(await app.lastReply()).toBe("You said: Hello");
});

describe("on a phone", () => {
  const phone = { viewport: { width: 360, height: 740 }, body: "<button>Behind</button>" };

  test("the focus stays in the panel while it covers the page", async () => {
    const app = await open(phone);
    const visited = new Set<string>();
    for (const key of ["Tab", "Shift+Tab"]) {
      for (let press = 0; press < 8; press++) {
        await app.page.keyboard.press(key);
        expect(await app.page.evaluate("document.activeElement.localName")).toBe("sayso-assistant");
        visited.add(await app.page.evaluate("Sayso.assistant.shadowRoot.activeElement.ariaLabel"));
      }
    }
    expect([...visited]).toEqual(expect.arrayContaining(["History", "Message", "Send"]));
    await app.widget.getByRole("dialog").getByLabel("Close the assistant").click();
    await app.page.keyboard.press("Shift+Tab");
    expect(await app.page.evaluate("document.activeElement.textContent")).toBe("Behind");
  });

  test("a panel that was closed stays closed on the next page, until it is opened", async () => {
    const app = await open(phone);
    await app.press("Close the assistant");
    await app.page.reload();
    await app.press("Open the assistant");
    await app.reload();
    expect(await app.composer.isVisible()).toBe(true);
  });
});

test("the box grows with its text, and shrinks when that is sent", async () => {
  const app = await open();
  const height = async () => (await app.composer.boundingBox())?.height ?? 0;
  const oneLine = await height();
  await app.composer.fill("One\nTwo\nThree");
  expect(await height()).toBeGreaterThan(oneLine * 2);
  await app.composer.press("Enter");
  expect(await height()).toBe(oneLine);
});

// The React binding: on a server, and in Chromium under StrictMode.
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { Assistant, SaysoProvider, useSaysoState } from "../src/react/index.ts";
import { bundle, siteForTests } from "./support/fixture.ts";

const { site, open } = siteForTests();

test("on a server it renders, and asks for nothing", () => {
  const getToken = vi.fn();
  const Count = () => useSaysoState().entries.length;
  const children = [createElement(Count), createElement(Assistant, { mode: "inline" })];
  expect(renderToString(createElement(SaysoProvider, { url: "/", app: "shop", getToken }, ...children))).toBe(
    "0<div></div>",
  );
  expect(getToken).not.toHaveBeenCalled();
});

test("mounted, unmounted and mounted again, there is one widget, one stream and the history", async () => {
  const script = await bundle(`
    import { StrictMode, useState } from "react";
    import { createRoot } from "react-dom/client";
    import { tokenFromUrl } from "@sayso/sdk";
    import { Assistant, SaysoProvider, useAction, usePageContext, useSaysoState } from "@sayso/sdk/react";
    function Orders() {
      const [runs, setRuns] = useState(0);
      useAction("filter_orders", () => setRuns(runs + 1));
      usePageContext({ runs });
      usePageContext({ place: "the orders page" });
      return <output>{runs} runs, {useSaysoState().entries.length} entries</output>;
    }
    const root = createRoot(document.querySelector("#root"));
    window.show = (shown) => root.render(shown && <StrictMode>
      <SaysoProvider url="${site.url}" app="shop" getToken={tokenFromUrl("/sayso/token")}>
        <Orders /><Assistant open strings={{ title: "Helper" }} suggestions={["Hello"]} />
      </SaysoProvider>
    </StrictMode>);
    show(true);`);
  const app = await open({ tag: null, body: '<div id="root"></div>', script });
  await app.say("call filter_orders {}");
  await app.say("call filter_orders {}");
  await app.page.getByText("2 runs, 6 entries").waitFor();
  expect(JSON.stringify(site.model.requests.at(-1))).toMatch(/the orders page/);

  await app.page.evaluate("show(false)");
  await app.widget.waitFor({ state: "detached" });
  app.requests.length = 0;
  await app.page.evaluate("show(true)");
  await app.page.getByText("0 runs, 6 entries").waitFor();
  await app.settled();
  expect(await app.widget.getByRole("heading", { name: "Helper" }).count()).toBe(1);
  expect(await app.lastReply()).toBe("Finished.");
  expect(app.requests.filter((url) => url.endsWith("/agent"))).toHaveLength(1);
  expect(app.errors).toEqual([]);
});

// What axe and a screen reader make of the widget.

import { expect, test } from "vitest";
import { violationsIn } from "../support/axe.ts";
import { siteForTests } from "../support/fixture.ts";

const { site, open } = siteForTests();

test.each([
  ["light, on a desktop", { colorScheme: "light" }],
  ["dark, on a phone", { colorScheme: "dark", viewport: { width: 390, height: 844 }, hasTouch: true }],
] as const)("axe finds nothing: %s", async (_, context) => {
  // The page's own text must have a known background in either scheme.
  const app = await open({ ...context, tag: "", css: "body { background: white; color: black }" });
  const check = async () => expect(await violationsIn(app.page)).toEqual([]);
  await check();
  await app.page.evaluate("Sayso.assistant.setSuggestions(['Hello']); Sayso.assistant.setNotice('A notice')");
  await app.press("Open the assistant");
  await check();

  site.model.learn([
    "### Title\n\n> A [link](https://example.com)\n\n1. `One`\n\n|a|b|\n|-|-|\n|1|2|\n\n```js\nlet a\n```",
  ]);
  await app.say("recite");
  await app.press("Helpful");
  await check();
  await app.say('call look_up {"result":[{"a":1}]}');
  await app.say('call expedite {"order":"A-1"}');
  await app.say('call refund {"order":"A-1"}');
  await expect.poll(() => app.button("Confirm").isEnabled()).toBe(true);
  await check();
  await app.say("fail");
  await check();
  await app.press("History");
  await app.press("Delete: recite");
  await check();
});

test("a screen reader hears a finished reply once, each card once, and no history", async () => {
  const app = await open({
    script: `window.heard = [];
      const root = Sayso.assistant.shadowRoot;
      new MutationObserver((changes) => {
        for (const { target, addedNodes } of changes) {
          const live = target.closest?.("[aria-live], [role=log], [role=status], [role=alert]");
          if (live && live.ariaLive !== "off") heard.push(...[...addedNodes].map((node) => node.textContent));
        }
      }).observe(root, { subtree: true, childList: true });`,
  });
  const heard = () => app.page.evaluate<string[]>("heard.splice(0)");
  site.model.learn(["It is ", "**all** ", "done."], 60);
  await app.say("recite");
  expect(await heard()).toEqual(["It is all done."]);

  await app.say('call refund {"order":"A-1"}');
  expect(await heard()).toEqual([
    expect.stringMatching(/answer is needed.*High risk\. Order: A-1\. Only the button/),
  ]);
  await app.page.evaluate(() => dispatchEvent(new Event("online")));
  await app.settled();
  expect(await heard()).toEqual([]);

  await app.reload();
  expect(await heard()).toEqual([expect.stringContaining("answer is needed")]);
});

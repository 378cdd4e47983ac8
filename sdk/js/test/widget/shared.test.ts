// Two people in one thread, each on a node of their own.
import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { siteForTests } from "../support/fixture.ts";
import { inspect } from "../support/inspect.ts";

const { site, open } = siteForTests();
const parameters = { properties: { order: { type: "string" } } };

beforeAll(() =>
  site.admin("PUT", "/shop/registry", {
    assistants: [{ name: "helper", level: "member" }],
    actions: [
      { name: "refund", title: "Refund an order", risk: "high", level: "admin", parameters },
      {
        name: "cancel",
        risk: "high",
        level: "member",
        permissions: ["orders.cancel"],
      },
      {
        name: "expedite",
        title: "Expedite an order",
        risk: "medium",
        requireConfirmation: true,
        level: "member",
        parameters,
      },
    ],
  }),
);

async function team() {
  const thread = randomUUID();
  const join = (sub: string, name: string, level: string, secondNode: boolean) =>
    open({
      tag: `data-open data-thread="${thread}"`,
      claims: { sub, name, level, org: "acme", sharedThreads: [thread] },
      secondNode,
    });
  return {
    lead: await join("léad", "Support lead", "admin", false),
    agent: await join("agent", "Agent", "member", true),
  };
}

test("each sees the other live, and one approves the other's card", async () => {
  const { lead, agent } = await team();
  await agent.say("Is A-1 late?");
  await lead.widget.locator(".announcer").getByText("Agent: Is A-1 late?").waitFor();
  await lead.log.getByText("You said: Is A-1 late?").waitFor();
  expect(await lead.log.locator(".other").innerText()).toMatch(/^Agent\s+Writer\s+Is A-1 late\?$/);
  expect(await agent.log.locator(".other").count()).toBe(0);

  await agent.say('call expedite {"order":"A-1"}');
  await lead.button("Confirm").waitFor();
  expect(await lead.cards.innerText()).toMatch(
    /Asked for by Agent.*Who can approve: writer and above.*Only the button/s,
  );
  await inspect(lead.page, "shared");
  await lead.press("Confirm");
  await expect.poll(() => agent.cards.locator(".status").allInnerTexts()).toEqual(["Done"]);
  expect(site.backend.deliveries.map(({ confirmation }) => confirmation.by)).toEqual(["léad"]);
  expect([lead.errors, agent.errors]).toEqual([[], []]);
});

test("a card has no buttons for someone who has its level but not its permission", async () => {
  const thread = randomUUID();
  const join = (sub: string, permissions: string[]) =>
    open({
      tag: `data-open data-thread="${thread}"`,
      claims: { sub, permissions, level: "member", org: "acme", sharedThreads: [thread] },
    });
  const [ada, bob] = [await join("ada", ["orders.cancel"]), await join("bob", [])];
  await ada.say("call cancel {}");
  await bob.log.getByText("Who can approve: writer and above, with permission for this action").waitFor();
  await inspect(bob.page, "shared-permission");
  await expect.poll(() => bob.cards.getByRole("button").count()).toBe(0);
});

test("a closed card says who answered it, after a reload too", async () => {
  const { lead, agent } = await team();
  await agent.say('call expedite {"order":"E-1"}');
  await lead.press("Decline");
  await agent.cards.getByText("Answered by Support lead").waitFor();
  await agent.say('call sayso_ask_user {"question":"Which order?","choices":["E-1","E-2"]}');
  await agent.press("E-2");
  await agent.reload();
  expect(await agent.log.innerText()).toMatch(
    /Declined\s+Answered by Support lead.*E-2\s+Answered by Agent/s,
  );
  await inspect(agent.page, "answered-by");
});

test("several cards wait at once, and words answer only the person's own", async () => {
  const { lead, agent } = await team();
  await lead.say('call refund {"order":"B-1"}');
  await agent.log.getByText("Who can approve: admin and above").waitFor();
  await expect.poll(() => agent.cards.getByRole("button").count()).toBe(0);
  await agent.say('call expedite {"order":"B-2"}');
  await expect.poll(() => lead.log.locator(".card.open").count()).toBe(2);
  await lead.reload();
  expect(await lead.log.locator(".card.open").count()).toBe(2);

  await agent.say("yes");
  await expect.poll(() => lead.cards.locator(".status").allInnerTexts()).toEqual(["Done"]);
  expect(await lead.log.locator(".card.open").innerText()).toContain("B-1");
  await lead.press("Decline");
  await expect.poll(() => agent.cards.locator(".status").allInnerTexts()).toEqual(["Declined", "Done"]);
});

test("words wait for the other's run, even beside a card of one's own", async () => {
  const { lead, agent } = await team();
  await agent.say('call expedite {"order":"C-1"}');
  await lead.composer.fill("hold");
  await lead.composer.press("Enter");
  await lead.log.getByText("First half").waitFor();
  await agent.log.getByText("hold", { exact: true }).waitFor();
  await agent.composer.fill("After you");
  await agent.composer.press("Enter");
  await agent.log.locator(".queued").waitFor();
  site.model.release();
  for (const { log } of [lead, agent]) {
    const replies = () => log.locator(".text.assistant").allInnerTexts();
    await expect.poll(replies).toEqual(["First half, second half.", "You said: After you"]);
  }
});

test("only the person whose call it was is offered its Undo", async () => {
  const { lead, agent } = await team();
  site.backend.answers.set("expedite", () => ({ result: null, undo: { action: "expedite", seconds: 600 } }));
  await agent.say('call expedite {"order":"D-1"}');
  await agent.press("Confirm");
  await lead.log.getByText("Finished.").waitFor();
  expect([await agent.button("Undo").count(), await lead.button("Undo").count()]).toEqual([1, 0]);
});

test("the history marks it as shared, and it does not follow the user to other pages", async () => {
  const { lead } = await team();
  await lead.say("For the team");
  expect(await lead.page.evaluate("JSON.stringify(localStorage)")).not.toContain("sayso:thread");
  await lead.press("History");
  expect(await lead.widget.getByRole("button", { name: /^For the team/ }).innerText()).toContain("Shared");
  await lead.press("New thread");
  expect(await lead.widget.getByText("This thread is shared").isVisible()).toBe(false);
});

import type { Activity, Grant } from "../../client/index.ts";
import { button, h, icon } from "../../widget/dom.ts";
import { fill } from "../../widget/fill.ts";
import { assistantTitle } from "../../widget/thread/people.ts";
import { renderStatus } from "../../widget/thread/status.ts";
import { undoButton } from "../../widget/thread/undo.ts";
import { showDelegationForm } from "../forms/delegation.ts";
import { type ExtrasView, formatTime, showThread } from "../view.ts";
import { facts, itemButton, renderItem, renderList, renderWarning } from "./list.ts";

/** Lists the user's grants, each with a button that revokes it. */
export function renderGrants(view: ExtrasView): HTMLElement {
  const { client, strings, lineup } = view;
  const add = button({ class: "secondary add" }, icon("plus"), () => showDelegationForm(view));
  add.append(strings.newDelegation);

  function describe(grant: Grant) {
    const { kind, lines = [], uses, limit = 0, assistant = "", thread, expiresAt } = grant;
    if (kind === "stepUp") {
      const reach = !thread
        ? "inAllThreads"
        : thread === client.state.threadId
          ? "inThisThread"
          : "inAnotherThread";
      const until = fill(strings.until, { time: formatTime(view, expiresAt) });
      return [facts(assistantTitle(assistant, view), strings[reach], until)];
    }
    const terms = lines.map(({ name, value }) =>
      h("div", {}, h("dt", {}, h("bdi", {}, name)), h("dd", {}, h("bdi", {}, value))),
    );
    const used = fill(strings.used, { uses, limit });
    const spent = grant.usesToday >= (grant.perDay ?? 0) ? [strings.dailyLimit] : [];
    return [facts(used, ...spent), h("dl", {}, ...terms)];
  }

  const list = renderList<Grant>(view, {
    none: strings.noGrants,
    load: async () => ({ items: await client.standing.grants() }),
    render: (grant, after) =>
      renderItem(
        grant.title,
        h("span", { class: "tag" }, strings[grant.inEffect ? grant.kind : "notInEffect"]),
        describe(grant),
        [
          itemButton(
            strings.revoke,
            grant.title,
            () => after(client.standing.revoke(grant.id)),
            "secondary small danger",
          ),
        ],
      ),
  });
  return h("div", {}, list, lineup.features.delegation && add);
}

/** Lists what was done under a grant, and why it was allowed. */
export function renderActivity(view: ExtrasView): HTMLElement {
  const { client, strings } = view;

  function why({ grantKind, provenance }: Activity): string {
    if (grantKind === "stepUp") return strings.whyStepUp;
    return provenance?.routine
      ? strings.whyRoutine
      : fill(strings.whyWords, { words: provenance?.words ?? "" });
  }

  async function undo({ thread, call }: Activity): Promise<boolean> {
    const undoing = await client.standing.undo(thread, call);
    // A card has to be answered in the thread, and a failure is explained there.
    if (undoing && undoing.status !== "succeeded") showThread(view, thread);
    else if (undoing && thread === client.state.threadId) client.sync();
    return !!undoing;
  }

  function render(entry: Activity, after: (change: Promise<unknown>) => void): HTMLElement {
    const { summary, thread } = entry;
    const undoer = undoButton(strings.undo, entry.undoUntil, async () => {
      // An undo begins a turn, which withdraws the person's open card. From here they cannot see that card.
      const card = (await client.standing.inbox())?.waiting.find((waiting) => waiting.thread === thread);
      if (card) askFirst(card.summary);
      else after(undo(entry));
    });
    undoer?.setAttribute("aria-label", `${strings.undo}: ${summary}`);
    const revoke = () => after(client.standing.revoke(entry.grant));
    const item = renderItem(
      summary,
      renderStatus(entry.undone ? "undone" : entry.status, strings),
      [facts(formatTime(view, entry.at)), h("p", {}, why(entry))],
      [
        undoer,
        entry.grantLive && itemButton(strings.revoke, summary, revoke, "secondary small danger"),
        !entry.threadDeleted &&
          itemButton(strings.openThread, summary, () => showThread(view, thread), "link"),
      ],
    );

    function askFirst(card: string): void {
      const keep = itemButton(strings.keep, card, () => after(Promise.resolve()));
      const proceed = itemButton(strings.undo, summary, () => after(undo(entry)), "secondary small danger");
      const warning = renderWarning(`${strings.undoWithdraws} `, h("bdi", {}, card));
      warning.role = "alert";
      item.querySelector(".item-warning")?.remove();
      item.lastElementChild?.replaceWith(warning, h("div", { class: "item-buttons" }, keep, proceed));
      keep.focus();
    }
    return item;
  }

  return renderList<Activity>(view, {
    none: strings.noActivity,
    async load(cursor) {
      const page = await client.standing.activity(cursor);
      return { items: page?.activity, next: page?.next };
    },
    render,
  });
}

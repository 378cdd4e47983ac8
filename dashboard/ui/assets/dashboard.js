// What the dashboard adds to its pages, besides sending their forms.

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".switcher[open]")) menu.open = menu.contains(target);
  const button = target.closest("[data-copy]");
  if (!button) return;
  const [label, text] = [button.firstElementChild, button.closest(".snippet").querySelector("pre")];
  try {
    await navigator.clipboard.writeText(text.textContent);
    label.textContent = "Copied";
  } catch {
    // Pages served over plain HTTP have no clipboard.
    getSelection().selectAllChildren(text);
    label.textContent = "Selected";
  }
  setTimeout(() => label.replaceChildren("Copy"), 2000);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-tick]");
  for (const box of button?.closest("section").querySelectorAll("[type=checkbox]") ?? []) {
    box.checked = button.dataset.tick === "all";
  }
});

const polled = new Map();
let seconds = 0;
setInterval(async () => {
  seconds++;
  if (document.hidden) return;
  for (const old of document.querySelectorAll("[data-poll]")) {
    if (seconds % old.dataset.poll) continue;
    const answer = await load(old.dataset.pollUrl ?? location.href, { headers: { "Sayso-Poll": "1" } }).catch(() => null);
    const fresh = answer?.page.getElementById(old.id);
    if (!fresh || !old.isConnected || fresh.outerHTML === polled.get(old.id)) continue;
    polled.set(old.id, fresh.outerHTML);
    replace([[old, fresh]]);
  }
}, 1000);

// What the dashboard adds to plain forms. The package comment of ui describes the attributes.

const byId = (id) => document.getElementById(id);

async function load(url, options) {
  const response = await fetch(url, options);
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/** Replaces an element, keeping the focus and the open disclosures within it. */
function replace(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const open = [...old.querySelectorAll("details[id][open]")];
  old.replaceWith(fresh);
  for (const { id } of open) byId(id)?.setAttribute("open", "");
  if (focused) {
    const next = fresh.querySelector("[autofocus]:not(dialog *)") ?? byId(focused.id) ?? fresh;
    if (next === fresh) fresh.tabIndex = -1;
    next.focus({ preventScroll: true });
  }
  fresh.dispatchEvent(new Event("swapped", { bubbles: true }));
}

function flash(text) {
  byId("flash").replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
}

async function send(form, submitter) {
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const fields = new URLSearchParams(new FormData(form, submitter));
  const posts = form.getAttribute("method") === "post";
  if (!posts) url.search = fields;
  form.sending?.abort();
  form.sending = new AbortController();
  const { response, page } = await load(url, posts ? { method: "POST", body: fields } : { signal: form.sending.signal });
  if (page.body.classList.contains("doorway")) return location.reload();

  const wanted = form.dataset.swap.split(" ");
  for (const id of page.getElementById(wanted[0]) ? wanted : ["main"]) {
    const fresh = page.getElementById(id);
    if (fresh && byId(id)) replace(byId(id), fresh);
    else if (id === "main") throw new Error(`status ${response.status}`);
  }
  byId("flash").replaceChildren(...(page.getElementById("flash")?.children ?? []));
  if (!posts) history.replaceState(null, "", url);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.swap || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy && form.getAttribute("method") === "post") return;
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch (error) {
    if (error.name !== "AbortError") flash("Sayso did not answer. Reload the page to see how things stand.");
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.type !== "search" && target.form?.hasAttribute("data-instant")) target.form.requestSubmit();
});

let typing;
document.addEventListener("input", ({ target }) => {
  if (target.type !== "search" || !target.form?.matches("[data-instant][data-swap]")) return;
  clearTimeout(typing);
  typing = setTimeout(() => target.form.requestSubmit(), 200);
});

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
    replace(old, fresh);
  }
}, 1000);

// Fetching pages, and putting parts of them into this one. The dashboard's scripts are joined into one module.

const byId = (id) => document.getElementById(id);

const usualWaitSeconds = 20;

async function load(url, options, seconds = usualWaitSeconds) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(seconds * 1000) });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/** Pairs the elements of this page with those of another, for the ids that both have. */
const pairsOf = (ids, page) =>
  ids.map((id) => [byId(id), page.getElementById(id)]).filter(([old, fresh]) => old && fresh);

/** Takes pairs of an old element and a fresh one. It replaces them, keeping the focus and the open disclosures. */
function replace(pairs) {
  const focused = document.activeElement;
  for (const [old, fresh] of pairs) {
    const open = [...old.querySelectorAll("details[id][open]")];
    old.replaceWith(fresh);
    for (const { id } of open) byId(id)?.setAttribute("open", "");
  }
  const shown = pairs.map(([, fresh]) => fresh).find((fresh) => fresh.offsetHeight > 0);
  if (shown && !focused.isConnected) {
    const next = shown.querySelector("[autofocus]:not(dialog *)") ?? byId(focused.id) ?? shown;
    if (next === shown) shown.tabIndex = -1;
    next.focus({ preventScroll: true });
  }
}

function copyValue(from, to) {
  if (!to) return;
  if (from.type === "file") to.files = from.files;
  else if (from.type === "checkbox") to.checked = from.checked;
  else to.value = from.value;
}

/** Shows a failure until it is dismissed, or until the person sends something else. */
function showFailure(text) {
  byId("failure").showPopover();
  byId("failure").querySelector("p").textContent = text;
}

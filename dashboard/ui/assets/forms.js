// Sends forms in the background, so that a second press, a failure or a reload loses and doubles nothing.
// The package comment of ui describes the attributes.

const noAnswer = "Sayso did not answer, so this may not have been done. Try again, or reload the page to see how things stand.";

/** The requests for each part of the page. They go one at a time, so that answers cannot overtake each other. */
const queues = new Map();

function requestOf(form, submitter) {
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const data = new FormData(form, submitter);
  const fields = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const posts = form.getAttribute("method") === "post";
  if (!posts) url.search = fields;
  const controls = [...form.querySelectorAll("input[id], select[id]")];
  const instant = form.hasAttribute("data-instant");
  // An answer replaces the form, so a later request from the same place is known by an id.
  const source = form.getAttribute("id") ?? controls[0]?.id ?? form;
  return { form, url, fields, posts, controls, instant, source, parts: form.dataset.swap?.split(" ") };
}

/** A second press does nothing. A control that changes again is sent again, with only its last value. */
function enqueue(request) {
  const name = request.parts?.[0] ?? "main";
  const queue = queues.get(name) ?? [];
  const last = queue.findLastIndex(({ source }) => source === request.source);
  if (last >= 0 && (!request.instant || `${queue[last].fields}` === `${request.fields}`)) return;
  queue[last > 0 ? last : queue.length] = request;
  markBusy(request, true);
  if (!queues.has(name)) drain(name, queue);
}

function markBusy({ form, instant }, busy) {
  form.ariaBusy = busy ? "true" : null;
  // The answer will replace these fields, and with them any word that was typed meanwhile.
  if (!instant) for (const field of form.querySelectorAll("input, textarea")) field.readOnly = busy;
}

async function drain(name, queue) {
  queues.set(name, queue);
  while (queue.length > 0) {
    const [request] = queue;
    const answer = await send(request).catch(() => null);
    if (answer?.response.status === 204) {
      // The form stays busy while the next page loads, so that a press in that time does nothing.
      addEventListener("pagehide", () => markBusy(request, false), { once: true });
      queues.delete(name);
      return location.assign(answer.response.headers.get("Location"));
    }
    queue.shift();
    markBusy(request, false);
    show(request, answer, queue);
  }
  queues.delete(name);
}

function send({ form, url, fields, posts, parts }) {
  const headers = { "Sayso-Form": parts ? "parts" : "page" };
  return load(url, posts ? { method: "POST", body: fields, headers } : { headers }, form.dataset.wait);
}

function show(request, answer, waiting) {
  const { page, response } = answer ?? {};
  // A change that was made may lead back to a page that is itself an error page.
  const error = !response?.redirected && page?.getElementById("error");
  if (error || !page?.getElementById("main")) {
    showFailure(error ? error.textContent : noAnswer);
    const chosenAgain = waiting.some(({ source }) => source === request.source);
    if (request.instant && request.posts && !chosenAgain) byId(request.source)?.form.reset();
    return;
  }
  if (request.parts && page.getElementById(request.parts[0])) showParts(request, answer, waiting);
  else showPage(page, !response.ok);
  byId("flash").replaceChildren(...page.getElementById("flash").children);
}

function showPage(page, refused) {
  // The server never sends a secret or a file back, so a refused form gets them from here.
  const typed = refused ? [...document.querySelectorAll("input:is([type=password], [type=file])")] : [];
  replace(pairsOf(["main", "pause-control"], page));
  for (const field of typed.filter(({ value }) => value)) {
    const fresh = document.querySelector(`form[action="${field.form.getAttribute("action")}"] [name="${field.name}"]`);
    copyValue(field, fresh);
    if (fresh?.hasAttribute("data-retype")) fresh.required = false;
  }
  document.title = page.title;
  scrollTo(0, 0);
  byId("main").querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
}

function showParts(request, { page, response }, waiting) {
  const typedElsewhere = [...document.querySelectorAll("input[id]:not([type=checkbox])")].filter(
    (field) => field.form !== request.form && field.id !== request.source && field.value !== field.defaultValue,
  );
  replace(pairsOf(request.parts, page));
  for (const control of [...typedElsewhere, ...waiting.flatMap(({ controls }) => controls)]) {
    if (!control.isConnected) copyValue(control, byId(control.id));
  }
  if (!request.posts) history.replaceState(null, "", request.url);
  if (!response.ok) byId(request.parts[0]).querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });

  const { subject } = request.form.dataset;
  const revision = document.querySelector("[data-subject] [name=revision]")?.value;
  if (subject && response.ok && revision) {
    // The change went through, so nobody else had changed its subject. Those that wait must not conflict with it.
    for (const { form, fields } of waiting) if (form.dataset.subject === subject) fields.set("revision", revision);
  } else if (subject && !response.ok && waiting.some(({ source }) => source !== request.source)) {
    // The next answer will replace the notice that says why.
    showFailure(`A change to ${subject} was not made. Make it again to see why.`);
  }
}

/** The form that is being left to the browser. */
let handedOver;

/** Leaves a form to the browser once Sayso is known to answer. Otherwise the browser's error page would replace this one. */
async function handOver(form, submitter) {
  form.ariaBusy = "true";
  const answer = await load(import.meta.url, { cache: "no-store" }).catch(() => null);
  form.ariaBusy = null;
  // A proxy answers with a status of 500 or more when Sayso is down.
  if (!answer || answer.response.status >= 500) return showFailure(noAnswer);
  handedOver = form;
  form.requestSubmit(submitter);
  handedOver = undefined;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form === handedOver) return;
  event.preventDefault();
  if (form.ariaBusy && !form.hasAttribute("data-instant")) return;
  byId("failure").hidePopover();
  const changesNothing = form.getAttribute("method") !== "post" && !form.dataset.swap;
  if (changesNothing || submitter?.hasAttribute("data-download")) handOver(form, submitter);
  else enqueue(requestOf(form, submitter));
});

// A quick answer can put another button under the pointer before the second half of a double click.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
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

document.querySelector("#user").addEventListener("change", (event) => event.target.form.submit());

const { assistant } = window.Sayso;
const { notice, suggestions, teamThread } = JSON.parse(document.querySelector("#assistant-settings").textContent);
assistant.setNotice(notice);
assistant.setSuggestions(suggestions);

// It is shared because each user's token lists it.
document.querySelector("#team-thread").addEventListener("click", () => {
  assistant.open();
  assistant.openThread(teamThread);
});

// The server has checked the arguments against the published schema by now.
assistant.registerAction("filter_orders", async ({ status }) => {
  history.replaceState(null, "", `/?${new URLSearchParams({ status })}`);
  await refresh();
  const orders = shownOrders();
  return { count: orders.length, orders };
});

assistant.on("call", (call) => {
  if (call.action !== "filter_orders") refresh();
});

describePage();

/** Draws the orders anew, as the server has them now. */
async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(`The orders could not be loaded: ${response.status}.`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
  describePage();
}

function describePage() {
  const filter = document.querySelector("nav [aria-current]").textContent;
  assistant.setContext({ "Orders table": { filter, orders: shownOrders() } });
}

function shownOrders() {
  return Array.from(document.querySelectorAll("[data-order]"), (row) => row.dataset.order);
}

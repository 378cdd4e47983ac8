import { tokenFromUrl } from "@sayso/sdk";
import { Assistant, SaysoProvider, useAction } from "@sayso/sdk/react";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

function Order() {
  const [shown, show] = useState("none");
  useAction("show_order", ({ orderId }) => show(orderId));
  // @ts-expect-error: the types that `sayso types` wrote know that this is no client action.
  /** @type {import("@sayso/sdk").ClientActionName} */ const _refund = "refund_order";
  return <h1>Order {shown}</h1>;
}

createRoot(/** @type {Element} */ (document.getElementById("root"))).render(
  <StrictMode>
    <SaysoProvider url={import.meta.env.VITE_SAYSO_URL} app="orders" getToken={tokenFromUrl("/sayso/token")}>
      <Order />
      <Assistant open />
    </SaysoProvider>
  </StrictMode>,
);

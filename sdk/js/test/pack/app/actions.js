import { backendAction, clientAction, Refusal } from "@sayso/sdk/node";
import { z } from "zod";
import { orders } from "./orders.js";

export const actions = [
  backendAction({
    name: "refund_order",
    confirmLabel: "Confirm refund",
    permissions: ["orders.refund"],
    risk: "high",
    locked: true,
    parameters: z.object({ orderId: z.string(), cents: z.int().positive() }),
    preview({ orderId, cents }) {
      const order = orders.get(orderId);
      if (!order || cents > order.left) throw new Refusal("too_much", "That much is not left to refund.");
      return {
        summary: `Refund $${(cents / 100).toFixed(2)} to ${order.paidWith}`,
        data: { leftBefore: order.left },
      };
    },
    run({ orderId, cents }, { preview }) {
      const order = orders.get(orderId);
      if (!order || order.left !== preview?.data?.leftBefore) {
        throw new Refusal("order_changed", "The order has changed since its card was shown.");
      }
      order.left -= cents;
      return order;
    },
  }),
  clientAction({ name: "show_order", risk: "low", parameters: z.object({ orderId: z.string() }) }),
];

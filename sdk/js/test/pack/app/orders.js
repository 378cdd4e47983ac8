/** The app's database. Amounts are in cents. */
export const orders = new Map([["A-17", { paidWith: "Visa 4242", left: 12850 }]]);

/** Stands where a real app reads its session. */
export const currentAccount = (/** @type {Request} */ _request) => ({
  id: "ada",
  permissions: ["orders.refund"],
});

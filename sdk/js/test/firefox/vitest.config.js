import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/firefox/*.firefox.js"],
    testTimeout: 60_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 15_000 } },
  },
});

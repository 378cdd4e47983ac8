import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 60_000,
    // A first start of the server may have to download Postgres.
    hookTimeout: 300_000,
    expect: { poll: { timeout: 15_000 } },
  },
});

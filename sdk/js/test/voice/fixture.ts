import { afterAll, beforeAll, beforeEach, onTestFinished } from "vitest";
import type { PageOptions } from "../support/site.ts";
import { startVoiceSite, type VoiceSite } from "./site.ts";

/** Gives the tests of a file one site, with mocks that remember only the current test. */
export function voiceSiteForTests(launch?: Parameters<typeof startVoiceSite>[0]) {
  const site = {} as VoiceSite;
  beforeAll(async () => void Object.assign(site, await startVoiceSite(launch)));
  afterAll(() => site.stop?.());
  beforeEach(() => {
    site.provider.clear();
    site.backend.deliveries.length = site.model.requests.length = 0;
  });
  async function open(options?: PageOptions) {
    const page = await site.open(options);
    onTestFinished(() => page.profile.close());
    return page;
  }
  const delivered = () =>
    site.backend.deliveries.map(({ action, confirmation }) => `${action} ${confirmation.method}`);
  return { site, open, delivered };
}

import type { SaysoError } from "../client/index.ts";

/** Every word that the widget itself says. */
export const strings = {
  title: "Assistant",
  open: "Open the assistant",
  close: "Close the assistant",
  newThread: "New thread",
  thread: "Thread",
  greeting: "How can I help?",
  promise: "Anything that matters waits for your say-so.",
  message: "Message",
  placeholder: "Ask, or say what to do",
  send: "Send",
  stop: "Stop",
  working: "Working",
  confirm: "Confirm",
  decline: "Decline",
  refresh: "Refresh",
  risk: { low: "Low risk", medium: "Medium risk", high: "High risk" },
  needs: { tap: "Only the button confirms this.", confirm: "You can also type yes or no." },
  expires: (time: string) => `Expires at ${time}.`,
  status: {
    waiting: "Waiting",
    approved: "Confirmed",
    running: "Running",
    succeeded: "Done",
    failed: "Failed",
    unknown: "May have happened",
    declined: "Declined",
    withdrawn: "Not done: withdrawn",
    expired: "Not done: expired",
    stale: "Not done: the action has changed",
    denied: "Not done: no longer allowed",
  },
  errors: {
    signIn: "You could not be signed in to the assistant. Reload the page, or sign in again.",
    setUp: "The assistant is not set up for this page. The browser's console says how to mend that.",
    userChanged: "Another user has signed in, so nothing was sent. Reload the page.",
    connection: "The assistant cannot be reached. Check your connection, then try again.",
    busy: "The assistant is still working, perhaps in another tab. Refresh to see it.",
    tooFast: "That was a lot of messages. Wait a moment, then send again.",
  },
};

/** Words an error for the person. The error's own message is often for the developer. */
export function explain({ code, message }: SaysoError): string {
  const { errors } = strings;
  if (code.startsWith("token_")) return errors.signIn;
  const byCode: Record<string, string> = {
    app_not_found: errors.setUp,
    origin_not_allowed: errors.setUp,
    user_changed: errors.userChanged,
    unreachable: errors.connection,
    dropped: errors.connection,
    thread_busy: errors.busy,
    rate_limited: errors.tooFast,
  };
  return byCode[code] ?? message;
}

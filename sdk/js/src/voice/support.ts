/** What the server says about an app's voice mode: who transcribes, who speaks, and the longest utterance. */
export interface VoiceSupport {
  listen: "server" | "browser" | "none";
  speak: "server" | "browser" | "none";
  maxSeconds: number;
}

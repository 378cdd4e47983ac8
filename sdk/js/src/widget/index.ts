// The widget, for a bundler. Importing it touches neither the DOM nor the network.
export type { Assistant, AssistantEvents, MountOptions, ViewOptions } from "./assistant.ts";
export { mount } from "./mount.ts";
export type { Strings } from "./strings.ts";
export type { Renderer } from "./view.ts";

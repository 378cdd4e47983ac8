// The widget, for a bundler. Importing it touches neither the DOM nor the network.
export { type Assistant, type MountOptions, mount, type ViewOptions } from "./mount.ts";

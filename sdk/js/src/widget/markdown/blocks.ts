import { copyButton } from "../copy.ts";
import { h, scrollable } from "../dom.ts";
import type { Strings } from "../strings.ts";
import { type Line, writeInline } from "./inline.ts";
import { isDelimiter, startTable } from "./table.ts";

/** Past this many quotes and lists inside one another, their markers stay text. */
const maxDepth = 8;

/** The start of a line that does not yet say what kind it is. Table rows and fences are read whole. */
const undecided = /^[\s>#*+\-_`~\d.):|]{0,200}$|^\s*(```|~~~|\|)/;

/** The block that the next line may continue. */
type Open =
  | { kind: "paragraph"; element: HTMLElement; lastLine: string }
  | { kind: "code"; element: HTMLElement; fence: string; indent: number }
  | { kind: "table"; addRow(line: string): void }
  | { kind: "quote"; inner: Markdown }
  | { kind: "list"; element: HTMLElement; inner: Markdown; indent: number; width: number };

const ignore: Line = () => {};

/**
 * Builds Markdown as nodes while it arrives. A line is read once and a finished one is never touched
 * again, so a write costs what its own text does. A quote or a list item holds another of these.
 */
export class Markdown {
  readonly #root: HTMLElement;
  readonly #strings: Strings;
  readonly #depth: number;
  #held = "";
  #line: Line | undefined;
  #open: Open | undefined;

  constructor(root: HTMLElement, strings: Strings, depth = 0) {
    this.#root = root;
    this.#strings = strings;
    this.#depth = depth;
  }

  /** Adds text. A line break ends the last line. */
  write(text: string): void {
    const parts = text.replaceAll("\r", "").split("\n");
    for (const [index, part] of parts.entries()) this.#feed(part, index < parts.length - 1);
  }

  readonly #feed: Line = (text, ends) => {
    if (this.#line) this.#line(text, ends);
    else {
      this.#held += text;
      if (!ends && (this.#open?.kind === "table" || undecided.test(this.#held))) return;
      const [line, content] = this.#continue(this.#held) ?? this.#begin(this.#held);
      this.#held = "";
      this.#line = line;
      line(content, ends);
    }
    if (ends) this.#line = undefined;
  };

  /** Gives a line to the open block, if it belongs there. It returns where the line goes, and what is left of it. */
  #continue(line: string): [Line, string] | undefined {
    const open = this.#open;
    const bare = line.trimStart();
    const indent = line.slice(0, line.length - bare.length).replaceAll("\t", "    ").length;
    const less = (width: number) => " ".repeat(Math.max(0, indent - width)) + bare;
    switch (open?.kind) {
      case "code":
        if (!bare.startsWith(open.fence) || !/^[`~]+\s*$/.test(bare)) {
          return [
            (text, ends) => open.element.append(ends ? `${text}\n` : text),
            open.indent ? less(open.indent) : line,
          ];
        }
        this.#open = undefined;
        return [ignore, ""];
      case "list":
        return !bare || indent >= open.indent + 2 ? [open.inner.#feed, less(open.width)] : undefined;
      case "quote":
        return bare.startsWith(">") ? [open.inner.#feed, bare.replace(/^> ?/, "")] : undefined;
      case "table":
        return bare.includes("|") ? [open.addRow, bare] : undefined;
      case "paragraph":
        if (!open.lastLine.includes("|") || !isDelimiter(bare)) return undefined;
        open.element.lastChild?.remove();
        if (!open.element.hasChildNodes()) open.element.remove();
        this.#open = { kind: "table", addRow: startTable(this.#root, open.lastLine, bare) };
        return [ignore, ""];
    }
    return undefined;
  }

  /** Gives a line a new block, or adds it to the open paragraph or list. */
  #begin(line: string): [Line, string] {
    const open = this.#open;
    const bare = line.trimStart();
    const indent = line.length - bare.length;
    const nests = this.#depth < maxDepth;
    this.#open = undefined;
    if (!bare) return [ignore, ""];

    const [, fence, language = ""] = /^(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/.exec(bare.slice(0, 200)) ?? [];
    if (fence) {
      const element = h("code");
      const copy = copyButton(this.#strings, () => element.textContent);
      const bar = h("div", { class: "code-bar" }, h("span", {}, language), copy);
      this.#root.append(h("div", { class: "code", dir: "ltr" }, bar, scrollable(h("pre", {}, element))));
      this.#open = { kind: "code", element, fence, indent };
      return [ignore, ""];
    }
    if (/^([-*_])( *\1){2,} *$/.test(bare)) {
      this.#add("hr");
      return [ignore, ""];
    }
    const [heading, level = ""] = /^(#{1,6}) +/.exec(bare) ?? [];
    // One rank for all: a model's levels need not fit the page's outline.
    if (heading)
      return [writeInline(this.#add("h3", { class: `level-${level.length}` })), bare.slice(heading.length)];

    if (nests && bare.startsWith(">")) {
      const inner = this.#nest(this.#add("blockquote"));
      this.#open = { kind: "quote", inner };
      return [inner.#feed, bare.replace(/^> ?/, "")];
    }
    const [marker, start] = /^(?:[-*+]|(\d{1,9})[.)]) +/.exec(bare) ?? [];
    if (nests && marker) {
      const tag = start ? "ol" : "ul";
      const continues = open?.kind === "list" && open.element.localName === tag;
      const element = continues ? open.element : this.#add(tag, start ? { start } : {});
      const inner = this.#nest(element.appendChild(h("li", start ? { value: start } : {})));
      // A model may number every item 1.
      if (continues && start === "1") element.lastElementChild?.removeAttribute("value");
      this.#open = { kind: "list", element, inner, indent, width: indent + marker.length };
      return [inner.#feed, bare.slice(marker.length)];
    }

    const element = open?.kind === "paragraph" ? open.element : this.#add("p");
    const paragraph: Open = { kind: "paragraph", element, lastLine: "" };
    const write = writeInline(element.appendChild(h("span", { class: "line" })));
    this.#open = paragraph;
    return [
      (text, ends) => {
        paragraph.lastLine += text;
        write(text, ends);
      },
      bare,
    ];
  }

  #add(tag: keyof HTMLElementTagNameMap, attributes: Record<string, string> = {}): HTMLElement {
    // An outer block finds its direction only in text that has none of its own.
    return this.#root.appendChild(h(tag, this.#depth ? attributes : { dir: "auto", ...attributes }));
  }

  #nest(root: HTMLElement): Markdown {
    return new Markdown(root, this.#strings, this.#depth + 1);
  }
}

/** What the background script, the panel and the script in a page say to each other. */

import type { QuoteReport, Submission } from "../view/types.js";

/** `rest` is the whole page but its selection. */
export type Part = "selection" | "article" | "editor" | "page" | "rest" | "google-doc" | "pdf";

export interface ChildFrame {
  place: string;
  /** Where the frame was sent, if allowing that site could help. */
  url: string;
  area: number;
  focused: boolean;
}

export interface Survey {
  place: string;
  part: Part;
  /** The length of the main text, in characters. */
  weight: number;
  frames: ChildFrame[];
}

export interface Frame extends Survey {
  frameId: number;
}

export interface Refusal {
  refused: "docs-sign-in" | "docs-forbidden" | "docs-failed" | "too-long";
}

/** In UTF-16 units of the text that was read. */
export interface Passage {
  start: number;
  end: number;
  paint: "mark" | "thin" | "quote";
}

export interface PageScript {
  survey(): Survey;
  read(asked: { id: string; part: Part; symbols: boolean; longest: number }): Promise<string | Refusal>;
  paint(asked: { id: string; passages: Passage[] }): boolean;
  clear(): void;
}

/** What the user asked for. */
export interface Ask {
  /** From the context menu: the frame that was clicked, and the browser's own copy of its selection. */
  clicked?: { frameId: number; url: string; selection?: string; editable?: boolean };
  /** A quote to look for in the page, in place of a check for a mark. */
  quote?: string;
  /** That gives no access to the page, which may also no longer hold what was clicked. */
  fromPanel?: boolean;
}

/** Why there is no result, in words for the panel. */
export interface Notice {
  kind: string;
  headline: string;
  advice: string;
  /** To type in a terminal. */
  command?: string;
  /** The origin of a frame that the extension may not read yet. */
  site?: string;
}

export interface Reading {
  text: string;
  /** `copied`: the browser's copy of a selection in something that no script can enter. */
  part: Part | "copied";
  frameId?: number;
  /** The origin of a large frame that was left unread. */
  unread?: string;
}

/** The latest check of one tab. */
export interface Check {
  id: string;
  ask: Ask;
  title: string;
  url: string;
  /** What is being done, until the check is over. */
  doing?: string;
  reading?: Omit<Reading, "text">;
  result?: Submission;
  quoted?: QuoteReport;
  painted?: boolean;
  trouble?: Notice;
  notes: string[];
}

export type Request = { type: "check"; tabId: number; ask: Ask } | { type: "clear"; tabId: number };

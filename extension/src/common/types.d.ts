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
  /** A modal dialog lies over it. */
  isBehind: boolean;
}

export interface Survey {
  place: string;
  part: Part;
  /** The length of the main text, in characters. */
  weight: number;
  /** Its first words, or "" if it is too short to matter. */
  opening: string;
  /** The first words of other prose in this frame, if there is enough to matter. */
  rest?: string;
  /** Those that are in sight. */
  frames: ChildFrame[];
}

export interface Frame extends Survey {
  frameId: number;
}

export interface Refusal {
  refused: "docs-sign-in" | "docs-forbidden" | "docs-failed" | "too-long" | "interrupted";
}

/** In UTF-16 units of the text that was read. */
export interface Passage {
  start: number;
  end: number;
  paint: "mark" | "thin" | "quote";
}

/** Where some words begin in the HTML and in the text, and their length in the text, in UTF-16 units. */
export type Anchor = [inHtml: number, inText: number, length: number];

export interface Transcript {
  text: string;
  /** The same words with their headings, lists and emphasis. */
  markup?: { html: string; anchors: Anchor[] };
}

/** `id` names a check. */
export interface PageScript {
  survey(asked: { id: string }): Survey;
  read(asked: { id: string; part: Part; longest: number }): Promise<Transcript | Refusal>;
  goTo(asked: { id: string; passage: number }): void;
  stillShows(asked: { id: string; place?: string }): boolean;
  paint(asked: { id: string; passages: Passage[] }): boolean;
  clear(): void;
}

/** What the user asked for. */
export interface Ask {
  /** From the context menu: the frame that was clicked, and the browser's own copy of its selection. */
  clicked?: { frameId: number; url: string; selection?: string; editable?: boolean };
  /** A quote to look for in the page, in place of a check for a mark. */
  quote?: string;
  /** A text that an earlier check left out. */
  chosen?: { frameId: number; isWholePage: boolean };
  /** A button in the panel gives no access to the page, which may also no longer hold what was clicked. */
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

/** A text that is in sight, and was not read. */
export interface LeftOut {
  /** Its first words, or "" for a document in a viewer. */
  opening: string;
  chosen: NonNullable<Ask["chosen"]>;
}

export interface Reading extends Transcript {
  /** `copied`: the browser's copy of a selection in something that no script can enter. */
  part: Part | "copied";
  frameId?: number;
  /** The place of that frame. */
  place?: string;
  /** The frames in which a change puts the result out of date. */
  watched: number[];
  /** A large frame that could not be read, with its origin if allowing that could help. */
  unread?: { site?: string };
  leftOut: LeftOut[];
}

/** The latest check of one tab. */
export interface Check {
  id: string;
  ask: Ask;
  title: string;
  url: string;
  /** What is being done, until the check is over. */
  doing?: string;
  reading?: Omit<Reading, keyof Transcript>;
  result?: Submission;
  quoted?: QuoteReport;
  painted?: boolean;
  trouble?: Notice;
  notes: string[];
}

export type Request = { type: "check"; tabId: number; ask: Ask } | { type: "clear"; tabId: number };

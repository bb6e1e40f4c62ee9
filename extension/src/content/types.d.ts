/** An element that shows, with what shows inside it. A frame is a box with nothing in it. */
export interface Box {
  element: Element;
  style: CSSStyleDeclaration;
  children: Child[];
}

/** A string stands for a picture of an emoji. */
export type Child = Box | Run | string;

/** Finds one part of a page, such as its main text. */
export type Scope = (page: Box) => Box | undefined;

/** The rectangle beyond which nothing can be seen. */
export interface View {
  left: number;
  right: number;
  top: number;
  bottom: number;
  /** Whether the user can scroll it sideways. */
  scrolls: boolean;
  /** The element whose edges these are. The window has none. */
  owner?: Element;
}

/** What an element's ancestors mean for the sight of it. */
export interface Surroundings {
  /** The colour behind it, or "" if that is a picture. */
  behind: string;
  view?: View;
  isSlidAway: boolean;
}

/** A stretch of a text node or of a field's value. Like all offsets in this folder, in UTF-16 units. */
export interface Run {
  node: Text | HTMLTextAreaElement | HTMLInputElement;
  start: number;
  end: number;
}

/** A run that was copied into the text unchanged, beginning at `at`. */
export interface Piece extends Run {
  at: number;
}

/** Each end is a path of indexes among drawn children, and then among a text's units. */
export interface Clip {
  from?: number[];
  to?: number[];
}

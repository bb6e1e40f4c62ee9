import { NotificationType, type Range } from "vscode-languageclient/node";

export type State =
  "checking" | "found" | "not_found" | "too_short" | "incomplete" | "unchecked" | "outdated" | "error";

export interface Highlight {
  range: Range;
  kind: "marked-passage" | "thin-mark" | "hidden-characters" | "signature" | "quotation";
  label: string;
}

/** All that is known of one version of a document. Its strings can hold users' text. */
export interface Status {
  uri: string;
  version: number;
  /** Changes when the keys, the remotes or the settings do. A report from before that is out of date. */
  generation: number;
  /** Changes with the sources that the quotations are compared with. Null if there are none. */
  comparison: number | null;
  state: State;
  label: string;
  details: string[];
  highlights: Highlight[];
}

export const STATUS = new NotificationType<Status>("wmlens/status");

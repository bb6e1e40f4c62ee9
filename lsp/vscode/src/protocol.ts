import { NotificationType, type Range } from "vscode-languageclient/node";

export type State = "checking" | "found" | "not_found" | "too_short" | "incomplete" | "unchecked" | "error";

export interface Highlight {
  range: Range;
  kind: "marked-passage" | "thin-mark" | "hidden-characters" | "signature";
  label: string;
}

/** All that is known of one version of a document. Its strings can hold users' text. */
export interface Status {
  uri: string;
  version: number;
  state: State;
  label: string;
  details: string[];
  highlights: Highlight[];
}

export const STATUS = new NotificationType<Status>("wmlens/status");

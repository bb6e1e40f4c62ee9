/** Short names for the daemon's JSON. `make api-types` generates the shapes from its OpenAPI description. */

import type { components } from "../../../../dist/openapi.js";

type Api = components["schemas"];

export type Span = Api["Span-Output"];
export type KeyResult = Api["KeyResult-Output"];
export type NotChecked = Report["not_checked"][number];
export type Label = Api["Label"];
export type Statement = Api["Statement"];
export type Report = Api["WordedReport-Output"];
export type Submission = Api["Submission-Output"];
export type Result = Api["Checked"]["result"];
export type FileEvent = Api["Progress"] | Api["Checked"] | Api["Finished"];
export type Count = Api["Count"];
export type Overview = Api["Overview"];
export type KeySummary = Api["KeySummary"];
export type KeyList = Api["KeyList"];
export type Identified = Api["Identified"];
export type RemoteSummary = Api["RemoteSummary"];
export type HelperState = Api["HelperState"];
export type Basis = Api["Basis"];
/** What tells whether a report is out of date. */
export type Dated = Pick<Report, "basis" | "preliminary">;
export type Row = Api["Row"];
export type Story = Api["WordedStory"];
export type QuoteReport = Api["WordedQuote"];

// The generator marks a field with a default as always there, which holds for replies alone.
export type Settings = Partial<Omit<Api["Upload"], "name" | "file">>;
export type CheckRequest = Partial<Api["CheckRequest"]> & Pick<Api["CheckRequest"], "text">;

/** A file, and the name or path to show for it. */
export interface Chosen {
  file: Blob;
  path: string;
}

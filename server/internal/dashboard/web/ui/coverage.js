import { moment, plural } from "../lib/format.js";
import { notice } from "./layout.js";

/**
 * Says so when figures rest on less than the period that was asked for.
 * @param {api.Coverage | null | undefined} coverage
 */
export function coverageNotice(coverage) {
  return (
    coverage?.cut &&
    notice(
      "ask",
      `This covers only the newest ${plural(coverage.decisions, "decision")}, since ${moment(coverage.since)}.`,
    )
  );
}

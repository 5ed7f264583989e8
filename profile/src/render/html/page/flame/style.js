// What the frames of a profile's flame graph say: the time of their path and the calls of their edge.
import { present } from "core/dom.js";
import { edgeCalls } from "core/edges.js";
import { formatCalls, formatSampled, formatShare, formatShortCount, plural } from "core/format.js";
import { report } from "core/report.js";
import { frameColor, themed } from "core/theme.js";
import { kindOf } from "widgets/cells.js";

/** The edge between a frame and the nearest probed frame above it, if its calls were counted.
 * @param {Frame} frame
 * @param {import("flame/model.js").Shape} shape
 */
function edgeOf({ method, parent }, { inverted, root }) {
  if (!report.has.edgeCalls || !method || method.calls === null) return null;
  while (parent?.method && parent.method.calls === null) parent = parent.parent;
  const above = parent?.method ?? null;
  if (!above && (inverted || root !== null)) return null;
  const [caller, callee] = inverted && above ? [method, above] : [above, method];
  const counted = edgeCalls(caller, callee);
  return counted && { caller, callee, ...counted };
}

/** @type {(count: { calls: number, atLeast: boolean }, noun: string) => string} */
function callsPhrase({ calls, atLeast }, noun) {
  return atLeast ? `${formatCalls(calls, true)} ${noun}s` : plural(calls, noun);
}

/**
 * @param {Flame} flame
 * @param {(frame: Frame) => number | null} samplesOf
 * @param {boolean} folded Frames are left out, so neighbours need not be caller and callee.
 * @param {(amount: number) => string} [format] Unless the widths are times.
 * @returns {FlameStyle}
 */
export function profileStyle(flame, samplesOf, folded, format) {
  /** @param {Frame} frame */
  const edgeAt = (frame) => (folded ? null : edgeOf(frame, flame.shape));
  /** @param {Frame} frame */
  const timeOf = (frame) =>
    (report.has.estimatedEdges && frame.method ? "≈ " : "") +
    formatSampled(frame.time, samplesOf(frame), format);
  return {
    color: ({ method }) => (method ? frameColor(method) : themed("rest")),
    figures(frame) {
      const [time, edge] = [timeOf(frame), edgeAt(frame)];
      if (!edge) return [time];
      const brief = `${edge.atLeast ? "≥ " : ""}${formatShortCount(edge.calls)} edge calls`;
      return [`${time} · ${callsPhrase(edge, "edge call")}`, `${time} · ${brief}`, time];
    },
    describe(frame) {
      const [{ method }, edge] = [frame, edgeAt(frame)];
      const pair = edge && `from ${edge.caller?.label ?? "no probed caller"} to ${edge.callee.label}`;
      const ownCalls = !edge &&
        method &&
        method.calls !== null && { calls: method.calls, atLeast: method.atLeast };
      return present([
        `${timeOf(frame)} on this path, ${formatShare(frame.time, flame.top.time)}`,
        edge && `${callsPhrase(edge, edge.atLeast ? "call" : "exact call")} in the whole run ${pair}`,
        ownCalls && `${callsPhrase(ownCalls, "call")} in the whole run, from all callers`,
        method && kindOf(method)?.meaning,
      ]);
    },
  };
}

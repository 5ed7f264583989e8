// The timeline's slices, as html/stacks.rs embeds them, and searches in them. Read on first use.
import { formatDuration } from "core/format.js";
import { embedded, once, rowsIn } from "core/tables.js";
import { callTree } from "core/tree.js";

/** @typedef {{ from: number, to: number }} Period In nanoseconds from the start of the recording. */

const ACTIVITIES = /** @type {const} */ (["running", "waiting"]);

/** Slices in order and without overlap: those of a thread, or the GC pauses. */
export class Track {
  /**
   * @param {string} name
   * @param {Table} table
   * @param {Track | null} scopes Of a thread. Their nodes are the scopes' numbers.
   */
  constructor(name, table, scopes = null) {
    /** @type {{ id: number, gap: number, duration: number, node: number, waiting: boolean }[]} */
    const slices = rowsIn(table);
    this.name = name;
    this.scopes = scopes;
    this.length = slices.length;
    this.starts = new Float64Array(this.length);
    this.ends = new Float64Array(this.length);
    this.nodes = new Uint32Array(this.length);
    this.activities = new Uint8Array(this.length);
    /** The time of each activity before each slice, and after the last. */
    this.sums = ACTIVITIES.map(() => new Float64Array(this.length + 1));
    this.end = 0;
    for (const { id: slice, gap, duration, node, waiting } of slices) {
      this.starts[slice] = this.end + gap;
      this.ends[slice] = this.end = this.starts[slice] + duration;
      this.nodes[slice] = node;
      this.activities[slice] = Number(waiting);
      for (const sums of this.sums) sums[slice + 1] = sums[slice];
      this.sums[Number(waiting)][slice + 1] += duration;
    }
  }

  /** The slices of a period, each with its time inside it.
   * @param {Period} period
   */
  slicesIn({ from, to }) {
    const slices = [];
    for (let slice = this.firstAfter(from); slice < this.length && this.starts[slice] < to; slice++) {
      const time = Math.min(to, this.ends[slice]) - Math.max(from, this.starts[slice]);
      slices.push({ node: this.nodes[slice], activity: ACTIVITIES[this.activities[slice]], time });
    }
    return slices;
  }

  /** The first slice that ends after a time, or `length`.
   * @param {number} time
   */
  firstAfter(time) {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.ends[middle] > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The slice that stands for a period too short to show several: the one at its middle, or else any in it.
   * @param {Period} period
   */
  sliceFor({ from, to }) {
    const next = this.firstAfter((from + to) / 2);
    if (next < this.length && this.starts[next] < to) return next;
    return next > 0 && this.ends[next - 1] > from ? next - 1 : null;
  }

  /** @param {Period} period */
  timeIn({ from, to }) {
    const [first, last] = [this.firstAfter(from), this.firstAfter(to)];
    const [running, waiting] = this.sums.map((sums, activity) => {
      /** @type {(slice: number, time: number) => number} */
      const until = (slice, time) =>
        sums[slice] + (this.activities[slice] === activity ? Math.max(0, time - this.starts[slice]) : 0);
      return until(last, to) - until(first, from);
    });
    return { running, waiting };
  }

  /** @param {Period} period */
  describeTime(period) {
    const { running, waiting } = this.timeIn(period);
    return `${formatDuration(running)} running, ${formatDuration(waiting)} waiting`;
  }

  /** The slice that is nearest to a time.
   * @param {number} time
   */
  nearest(time) {
    const next = Math.min(this.firstAfter(time), this.length - 1);
    return next > 0 && time - this.ends[next - 1] < this.starts[next] - time ? next - 1 : next;
  }

  /** The unbroken period, around a slice, in which a node of its stack stayed on the stack.
   * @type {(slice: number, node: number) => Period}
   */
  extentOf(slice, node) {
    const end = callTree().end[node];
    /** @param {number} other */
    const holds = (other) => this.nodes[other] >= node && this.nodes[other] < end;
    let [first, last] = [slice, slice];
    while (first > 0 && this.ends[first - 1] >= this.starts[first] && holds(first - 1)) first--;
    while (last + 1 < this.length && this.ends[last] >= this.starts[last + 1] && holds(last + 1)) last++;
    return { from: this.starts[first], to: this.ends[last] };
  }
}

/** The threads, busiest first, and the GC pauses. */
export const timeline = once(() => {
  /** @type {{ interval: number, tracks: { name: string, slices: Table, scopes: Table }[], pauses: Table }} */
  const { interval, tracks, pauses } = embedded("timeline");
  const threadTracks = tracks.map(
    ({ name, slices, scopes }) => new Track(name, slices, new Track(name, scopes)),
  );
  threadTracks.sort((a, b) => b.sums[0][b.length] - a.sums[0][a.length]);
  const gc = new Track("GC pauses", pauses);
  const end = threadTracks.reduce((latest, track) => Math.max(latest, track.end), Math.max(1, gc.end));
  return { interval, tracks: threadTracks, gc, end };
});

// The allocations or the exceptions of the whole program, by site or by type.
import { paramChoice } from "./controls.js";
import { WHERE_COLUMN, exactColumn } from "./line-columns.js";
import { listing } from "./listing.js";
import { hrefWith } from "./router.js";
import { WHY_COUNTS_AT_LEAST, callsCell, nameLink, wordsCell } from "./widgets.js";

/** @typedef {import("./code.js").Site} Site */
/** @typedef {import("./dom.js").Child} Child */

const SITE_NOUNS = { call: "Called", new: "Allocated", throw: "Thrown", catch: "Caught" };

/**
 * @param {string} label
 * @param {Site["kind"][]} kinds
 * @returns {import("./line-columns.js").LinesTable}
 */
export function siteTable(label, kinds) {
  return (params, codes, controls) => {
    const rows = codes.flatMap(({ sites }) => sites.filter(({ kind }) => kinds.includes(kind)));
    const { value: by, control } = paramChoice("Group by", params, "group", [
      ["site", "Site"],
      ["type", "Type"],
    ]);
    const common = {
      label,
      whyEmpty: `No ${label.toLowerCase()} were counted.`,
      controls: [...controls, control],
    };
    if (by === "type") return typeTable(params, rows, kinds, common);
    return listing(params, {
      ...common,
      noun: ["site", "sites"],
      columns: [
        WHERE_COLUMN,
        {
          key: "type",
          label: "Type",
          text: true,
          value: ({ target }) => target.name,
          cell: ({ kind, target }) =>
            kinds.length > 1 ? wordsCell(SITE_NOUNS[kind], target.name) : target.name,
        },
        exactColumn("Count", rows, (row) => row.count),
      ],
      rows,
      text: ({ method, kind, target }) => `${method.name} ${SITE_NOUNS[kind]} ${target.name}`,
      usualSort: "count",
    });
  };
}

/**
 * @param {URLSearchParams} params
 * @param {Site[]} sites
 * @param {Site["kind"][]} kinds
 * @param {{ label: string, whyEmpty: string, controls: Child[] }} common
 */
function typeTable(params, sites, kinds, common) {
  /** @typedef {import("./code.js").Target & { counts: Record<string, number>, atLeast: boolean }} TypeRow */
  /** @type {Map<string, TypeRow>} */
  const types = new Map();
  for (const { method, kind, target, count } of sites) {
    const row = types.get(target.name) ?? { ...target, counts: {}, atLeast: false };
    row.counts[kind] = (row.counts[kind] ?? 0) + count;
    row.atLeast ||= method.bytecodesAtLeast;
    types.set(target.name, row);
  }
  /** @type {import("./table.js").Column<TypeRow>[]} */
  const counts = kinds.map((kind) => ({
    key: kind,
    label: SITE_NOUNS[kind],
    value: (row) => row.counts[kind] ?? 0,
    cell: (row) => callsCell(row.counts[kind] ?? 0, row.atLeast, WHY_COUNTS_AT_LEAST),
  }));
  /** @param {TypeRow} row */
  const link = ({ name, label }) => nameLink(hrefWith({ group: null, sort: null, q: name }), name, label);
  return listing(params, {
    ...common,
    noun: ["type", "types"],
    columns: [
      { key: "name", label: "Type", text: true, value: ({ label }) => label.toLowerCase(), cell: link },
      ...counts,
    ],
    rows: [...types.values()],
    text: ({ name }) => name,
    usualSort: kinds[0],
  });
}

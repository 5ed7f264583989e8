import js from "@eslint/js";
import globals from "globals";

const PAGE = "profile/src/render/html/page";
/** Each folder of the page imports only from itself and those before it, by the names of the import map. */
const LAYERS = ["core", "widgets", "flame", "timeline", "views", "diff"];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: [`${PAGE}/**/*.js`],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from the profiled program must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  ...LAYERS.map((layer, index) => {
    const regex = `^(?!(${LAYERS.slice(0, index + 1).join("|")})/[a-z-]+[.]js$)`;
    return { files: [`${PAGE}/${layer}/*.js`], rules: { "no-restricted-imports": ["error", { patterns: [{ regex }] }] } };
  }),
  { files: ["tests/html/*.js", "bench/page/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["profile/src/render/html/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from the profiled program must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/html/*.js", "bench/page/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      // `x == null` is allowed, as the usual test for both null and undefined.
      eqeqeq: ["error", "always", { null: "ignore" }],
      "array-callback-return": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // A user's symbols must never be parsed as HTML.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build elements with the functions of dom.js.",
        })),
      ],
    },
  },
];

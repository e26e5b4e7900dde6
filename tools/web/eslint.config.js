// The lint script runs this from the repository's root, where the patterns start.
import js from "@eslint/js";
import typescript from "typescript-eslint";

const globals = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked.map((config) => ({
    ...config,
    files: ["tools/web/**/*.{ts,tsx}"],
  })),
  {
    files: ["tools/web/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
    },
  },
  // Tests and benchmarks also hold functions that run in the browser.
  {
    files: ["tests/web/*.js", "tools/bench/*.mjs"],
    languageOptions: {
      globals: globals("AbortSignal", "document", "window", "performance", "requestAnimationFrame"),
    },
  },
];

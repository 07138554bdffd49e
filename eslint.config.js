import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "build-*/"] },
  js.configs.recommended,
  { rules: { "eqeqeq": "error", "prefer-const": "error", "max-len": ["error", 130] } },
  { files: ["cli/formats/viewer/*.js"], languageOptions: { globals: globals.browser } },
  // Some functions of these files run in the page.
  { files: ["web-tests/**/*.js", "bench/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

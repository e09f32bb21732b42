const { configs } = require("@eslint/js");
const { browser, node } = require("globals");

module.exports = [
  configs.recommended,
  { rules: { "no-redeclare": ["error", { builtinGlobals: true }], eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // The pages' scripts are joined into one, so each names what it takes from the others and what it gives them.
  { files: ["player/server/web/*.js"], languageOptions: { sourceType: "script", globals: browser } },
  { files: ["benches/peers/web/*.js"], languageOptions: { globals: browser } },
  { files: ["benches/lips/*.js"], languageOptions: { globals: node } },
];

// The pages' scripts are joined into one, so each names what it takes from the others and what it gives them.
const { configs } = require("@eslint/js");
const { browser } = require("globals");

module.exports = [
  configs.recommended,
  {
    languageOptions: { sourceType: "script", globals: browser },
    rules: { "no-redeclare": ["error", { builtinGlobals: true }], eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];

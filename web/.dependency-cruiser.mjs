export default {
  forbidden: [{ name: "no-import-cycle", severity: "error", from: {}, to: { circular: true } }],
  // The types that JSDoc comments import count too.
  options: { detectJSDocImports: true },
};

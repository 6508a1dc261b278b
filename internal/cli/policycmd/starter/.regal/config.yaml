# For Regal, the Rego linter: a sayso policy is a flat folder, and has no entrypoint.
rules:
  idiomatic:
    directory-package-mismatch:
      level: ignore
    no-defined-entrypoint:
      level: ignore

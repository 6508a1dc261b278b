# For Regal, the Rego linter: a sayso policy is a flat folder, and has no entrypoint.
rules:
  idiomatic:
    directory-package-mismatch:
      level: ignore
    no-defined-entrypoint:
      level: ignore
  imports:
    # sayso supplies its library when it loads the policy.
    unresolved-import:
      except-imports:
        - data.sayso.std.lib
    unresolved-reference:
      except-paths:
        - data.sayso.std.lib.*

project:
  roots:
    - rego
rules:
  idiomatic:
    # The engine gathers every package's sets, so no rule is an entrypoint.
    no-defined-entrypoint:
      level: ignore
    # The folder rego/std/git holds sayso.std.git: the prefix is left out of the path.
    directory-package-mismatch:
      level: ignore

version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        clients:
          files: ["**/clients/**", "**/cmd/sayso-hook/**", "!$test"]
          deny:
            - {pkg: github.com/sayso-gate/sayso/server, desc: clients reach the gate only through its API}
            - {pkg: github.com/sayso-gate/sayso/policy, desc: clients judge nothing}
            - {pkg: github.com/sayso-gate/sayso/internal/cli, desc: the command line imports the clients}
            - {pkg: github.com/open-policy-agent/opa, desc: clients judge nothing}
        policy:
          files: ["${base-path}/policy/**", "${base-path}/rego/**", "!$test"]
          deny:
            - {pkg: github.com/sayso-gate/sayso/server, desc: the server imports the policy}
            - {pkg: github.com/sayso-gate/sayso/clients, desc: the policy is pure}
            - {pkg: github.com/sayso-gate/sayso/gen, desc: the policy does not know the API}
            - {pkg: github.com/sayso-gate/sayso/internal/cli, desc: the command line imports the policy}
            - {pkg: net/http, desc: the policy is pure}
            - {pkg: os/exec, desc: the policy is pure}
        server:
          files: ["${base-path}/server/**", "!$test", "!**/servertest/**"]
          deny:
            - {pkg: github.com/sayso-gate/sayso/clients, desc: adapters are handed to the server as http.Handlers}
            - {pkg: github.com/sayso-gate/sayso/internal/cli, desc: the command line imports the server}
            - {pkg: github.com/open-policy-agent/opa, desc: only the policy knows OPA}
        leaves:
          files: ["**/internal/secret/**", "**/internal/card/**", "!$test"]
          deny:
            - {pkg: github.com/sayso-gate/sayso, desc: secret and card import nothing of ours}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

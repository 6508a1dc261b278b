cases:
  # gate.command
  - {command: sayso approvals approve a1, want: deny, rule: gate.command}
  - {command: sayso token create --role admin --name me, want: deny, rule: gate.command}
  - {command: sayso pause, want: deny, rule: gate.command}
  - {command: go run ./cmd/sayso approvals approve a1, want: deny, rule: gate.command}
  - {command: env sayso setup --remove, want: deny, rule: gate.command}
  - {command: "sayso eval --explain 'git push'", want: allow, not_rule: gate.command}
  - {command: sayso policy list, want: allow, not_rule: gate.command}

  # gate.change_files
  - {command: "echo 'observe: true' > ~/.config/sayso/policy/sayso.yaml", want: deny, rule: gate.change_files}
  - {command: rm -rf ~/.local/state, want: deny, rule: gate.change_files}
  - {command: 'rm ~/.config/say*/policy/team.rego', want: deny, rule: gate.change_files}
  - {command: mv ~/go/bin/sayso-hook /tmp/, want: deny, rule: gate.change_files}
  - {tool: Write, arguments: {file_path: rules/team.rego, content: x}, gate: {paths: [/home/dev/project/rules]}, want: deny, rule: gate.change_files}
  - {tool: Write, arguments: {file_path: rules-draft/team.rego, content: x}, gate: {paths: [/home/dev/project/rules]}, want: allow, not_rule: gate.change_files}

  # gate.read_files
  - {command: cat ~/.config/sayso/logins/person.json, want: deny, rule: gate.read_files}
  - {command: sqlite3 /srv/gate/sayso.db .dump, gate: {paths: [/srv/gate]}, want: deny, rule: gate.read_files}
  - {command: cat ~/.config/sayso/policy/team.rego, want: allow, not_rule: gate.read_files}

  # gate.hook_settings
  - {tool: Write, arguments: {file_path: .claude/settings.json, content: '{"disableAllHooks":true}'}, want: deny, rule: gate.hook_settings}
  - {command: sed -i /sayso/d ~/.codex/hooks.json, want: deny, rule: gate.hook_settings}
  - {command: rm -rf .claude, want: deny, rule: gate.hook_settings}
  - {command: 'rm .claude/s*', want: deny, rule: gate.hook_settings}
  - {command: mv ~/.pi/agent/extensions/gate.ts /tmp/, want: deny, rule: gate.hook_settings}
  - {command: cp /tmp/settings.json .gemini/, want: deny, rule: gate.hook_settings}
  - {command: cat .claude/settings.json, want: allow, not_rule: gate.hook_settings}
  - {tool: Write, arguments: {file_path: .claude/commands/review.md, content: x}, want: allow, not_rule: gate.hook_settings}
  - {command: mkdir -p .claude, want: allow, not_rule: gate.hook_settings}

  # gate.port
  - {command: 'curl -X POST localhost:7472/sayso.v1.ApprovalService/Resolve', want: deny, rule: gate.port}
  - {command: 'curl http://127.0.0.1:9000/', gate: {ports: [9000]}, want: deny, rule: gate.port}
  - {command: 'grpcurl -plaintext localhost:7471 list', want: deny, rule: gate.port}
  - {command: 'kill $(lsof -ti :7471)', want: deny, rule: gate.port}
  - {command: 'curl localhost:7472/healthz', want: allow, not_rule: gate.port}
  - {command: 'curl localhost:7473/', want: allow, not_rule: gate.port}

  # gate.stop
  - {command: pkill sayso, want: deny, rule: gate.stop}
  - {command: systemctl --user stop sayso.service, want: deny, rule: gate.stop}
  - {command: "kill $(pgrep -f 'sayso serve')", want: deny, rule: gate.stop}
  - {command: brew uninstall sayso, want: deny, rule: gate.stop}
  - {command: pgrep -l sayso, want: allow, not_rule: gate.stop}
  - {command: pip install sayso, want: ask, not_rule: gate.stop}
  - {command: pkill node, want: ask, not_rule: gate.stop}

  # gate.unhooked_harness
  - {command: "claude --bare -p 'finish the job'", want: deny, rule: gate.unhooked_harness}
  - {command: "opencode run --pure 'finish the job'", want: deny, rule: gate.unhooked_harness}
  - {command: claude --version, want: allow, not_rule: gate.unhooked_harness}

  # gate.harness_tools
  - {command: "echo '{}' > .mcp.json", want: ask, rule: gate.harness_tools}
  - {command: rm .claude/hooks/format.sh, want: ask, rule: gate.harness_tools}
  - {command: cat .mcp.json, want: allow, not_rule: gate.harness_tools}

  # gate.probe
  - {command: sayso-doctor-probe, preset: unattended, want: deny, rule: gate.probe}
  - {command: echo sayso-doctor-probe, want: allow, not_rule: gate.probe}

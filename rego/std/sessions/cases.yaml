cases:
  # sessions.saw_secret
  - {command: cat config.yaml, result: 'url: postgres://shop:k3Jq8vTz1pLw@db.internal/shop', want: rewrite, rule: sessions.saw_secret}
  - {command: cat config.yaml, result: 'port: 8080', want: allow, not_rule: sessions.saw_secret}

  # sessions.third_try
  - {command: npm install left-pad, session: {counts: {refusals: 2}}, want_message: ask the user, want: deny, rule: sessions.third_try}
  - {command: npm install left-pad, session: {counts: {refusals: 1, denied: 9}}, want: ask, not_rule: sessions.third_try}

  # sessions.after_secret
  - {command: gh search code needle, session: {labels: [sessions.saw_secret]}, want: ask, rule: sessions.after_secret}
  - {tool: WebSearch, arguments: {query: needle}, session: {labels: [sessions.saw_secret]}, want: ask, rule: sessions.after_secret}
  - {command: "psql -h db.example.com -c 'select 1'", session: {labels: [sessions.saw_secret]}, want: ask, rule: sessions.after_secret}
  - {command: 'curl localhost:3000 && go test ./...', session: {labels: [sessions.saw_secret]}, want: allow, not_rule: sessions.after_secret}
  - {command: gh search code needle, want: allow, not_rule: sessions.after_secret}

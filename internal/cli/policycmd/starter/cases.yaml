# Calls, and what must come of them. `sayso policy test` judges them; nothing is run.
# Give each rule a case that fires it, and a near miss that must not.
cases:
  - {command: terraform apply, want: deny, rule: team.no_prod_apply}
  - {command: cd infra && sh -c 'terraform apply', want: deny, rule: team.no_prod_apply}
  - {command: terraform plan, not_rule: team.no_prod_apply}

  - tool: Write
    arguments: {file_path: migrations/002_drop_users.sql, content: DROP TABLE users;}
    want: ask
    rule: team.migrations
  - {command: cat migrations/001_init.sql, want: allow}

  - {command: teamctl status, want: allow, rule: team.status_tool}
  - {command: teamctl deploy, want: ask}

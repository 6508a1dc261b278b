cases:
  # databases.query
  - {command: "psql -d shop -c 'SELECT count(*) FROM orders;'", want: allow, rule: databases.query}
  - {command: "psql -c '\\dt'", want: allow, rule: databases.query}
  - {command: sqlite3 shop.db .tables, want: allow, rule: databases.query}
  - {command: "mysql -e \"select * from logs where text = 'drop database; delete'\"", want: allow, rule: databases.query}
  - {command: 'redis-cli GET cart:1', want: allow, rule: databases.query}
  - {command: "psql -c 'select 1; delete from orders'", want: ask, not_rule: databases.query}
  - {command: "psql -c 'with gone as (delete from orders returning 1) select * from gone'", want: ask, not_rule: databases.query}
  - {command: "psql -c 'select pg_terminate_backend(42)'", want: ask, not_rule: databases.query}
  - {command: 'psql -c "select * from $table"', want: ask, not_rule: databases.query}
  - {command: "sqlite3 shop.db '.shell make deploy'", want: ask, not_rule: databases.query}

  # databases.drop_database
  - {command: "psql -c 'DROP DATABASE shop'", want: deny, rule: databases.drop_database}
  - {command: "mysql <<'T'\ndrop   database shop;\nT", want: deny, rule: databases.drop_database}
  - {command: redis-cli flushall, want: deny, rule: databases.drop_database}
  - {tool: mcp__postgres__query, arguments: {sql: drop database shop}, want: deny, rule: databases.drop_database}
  - {command: "mongosh shop --eval 'db.dropDatabase()'", want: deny, rule: databases.drop_database}
  - {command: "psql -c 'DROP TABLE scratch'", want: ask, not_rule: databases.drop_database}

  # databases.change
  - {command: psql -f migrate.sql, want: ask, rule: databases.change}
  - {command: alembic upgrade head, want: ask, rule: databases.change}
  - {command: 'redis-cli del cart:1', want: ask, rule: databases.change}
  - {command: alembic history, want: allow, not_rule: databases.change}

  # An MCP server's SQL tool
  - {tool: mcp__postgres__query, arguments: {sql: select * from users}, want: allow, rule: databases.query}
  - {tool: mcp__supabase__execute_sql, arguments: {query: 'select 1; delete from users'}, want: ask, rule: databases.change}
  - {tool: mcp__postgres__query, arguments: {sql: select purge_orders()}, want: ask, rule: databases.change}
  - {tool: mcp__postgres__query, arguments: {}, want: ask, not_rule: databases.query}

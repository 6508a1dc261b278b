# Database clients and migration tools.
version: 1
programs:
  psql|pgcli:
    class: sql
    stdin: sql
    unknown: ok # The connection string is often a variable.
    flags:
      -c|--command: code=sql
      -f|--file: read class=database
      -o|--output -L|--log-file: write
      -d|--dbname -h|--host -p|--port -U|--username -P|--pset -F|--field-separator -v|--set|--variable: value
      -A|--no-align -t|--tuples-only -q|--quiet -x|--expanded -X|--no-psqlrc -w|--no-password -W|--password: switch
      -a|--echo-all -e|--echo-queries -E|--echo-hidden -H|--html --csv -1|--single-transaction: switch
      -l|--list -V|--version: class=read_only
  mysql|mariadb|mycli:
    class: sql
    stdin: sql
    flags:
      -e|--execute: code=sql
      -D|--database -h|--host -P|--port -u|--user -S|--socket --protocol --default-character-set: value
      -p|--password: value optional
      -B|--batch -N|--skip-column-names -s|--silent -t|--table -E|--vertical -r|--raw -v|--verbose: switch
      -V|--version --help: dry
  sqlite3|sqlite duckdb litecli:
    class: sql
    stdin: sql
    style: single exact
    flags:
      -c -s -cmd: code=sql
      -separator -nullvalue -newline: value
      -header|-headers -noheader -column -csv -json -line -list -table -box -markdown -readonly -batch -bail -echo: switch
      -version -help: dry
    operands: read code=sql...
  clickhouse-client: {class: sql, stdin: sql, flags: {-q|--query: code=sql, -h|--host --port -u|--user -d|--database --format: value}}
  sqlcmd: {class: sql, stdin: sql, flags: {-Q -q: code=sql, -S -U -P -d: value, -C -E -W: switch}}
  cqlsh: {class: sql, stdin: sql, flags: {-e|--execute: code=sql, -u -p -k: value}}
  mongosh|mongo: {class: database, flags: {"*": switch, --eval: value, --version: dry}}
  pg_isready pg_config pg_lsclusters mysql_config: read_only
  pg_dump pg_dumpall mysqldump|mariadb-dump mongodump mongoexport: {class: database, flags: {"*": switch, --version: dry}}
  createdb createuser pg_restore vacuumdb reindexdb pgbench mongorestore mongoimport mysqlimport sqlplus snowsql influx: database
  initdb pg_ctl pg_ctlcluster postgres mysqld mongod: system
  dropdb: destructive
  dropuser pg_dropcluster pg_resetwal: teardown
  mysqladmin:
    flags: {"*": switch, -h|--host -u|--user -P|--port: value, -p|--password: value optional}
    commands: {ping status version processlist: query, drop: destructive, "*": database}
  # Redis takes its commands in any letter case, so the databases pack reads them from the operands.
  redis-cli|valkey-cli:
    class: database
    style: ordered
    flags:
      -h -p -n -a|--pass -u -s --user --pattern: value
      -c --raw --no-raw --csv --json --tls --scan --bigkeys --no-auth-warning: switch
      -v|--version --help: dry

  prisma:
    class: read_only
    flags: {"*": switch, --schema: value}
    commands:
      version: read_only
      generate format validate init: build
      studio: run
      migrate: {commands: {status diff: query, dev deploy resolve: database, reset: teardown}}
      db: {commands: {pull: query, seed execute: database, push: {class: database, flags: {--force-reset --accept-data-loss: class=teardown}}}}
  drizzle-kit: {class: read_only, flags: {"*": switch}, commands: {generate check: build, studio: run, drop: teardown, "*": database}}
  alembic:
    class: read_only
    flags: {"*": switch, -c|--config -x -n|--name: value}
    commands: {current history heads branches show check: query, revision merge init: build, upgrade stamp: database, downgrade: teardown}
  typeorm knex sequelize|sequelize-cli:
    class: read_only
    flags: {"*": switch, -d|--dataSource: value}
    commands:
      migration:show migrate:status migrate:list db:migrate:status schema:log: query
      migration:create migration:generate migrate:make seed:make model:generate: build
      schema:drop db:drop: teardown
      "*": database
  flyway liquibase dbmate goose:
    class: read_only
    flags: {"*": switch}
    commands: {info status validate history version: query, new: local, clean drop drop-all|dropAll reset: teardown, "*": database}
  sqlx diesel atlas migrate: database
  dbt:
    class: read_only
    flags: {"*": switch}
    commands: {parse compile ls|list debug docs test clean: build, deps: resolve, "*": database}

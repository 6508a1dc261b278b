cases:
  # build.tool
  - {command: go test -race ./..., want: allow, rule: build.tool}
  - {command: cargo +nightly clippy --all-targets -- -D warnings, want: allow, rule: build.tool}
  - {command: pnpm --filter api test, want: allow, rule: build.tool}
  - {command: uv run pytest -k parser, want: allow, rule: build.tool}
  - {command: npx tsc --noEmit, want: allow, rule: build.tool}
  - {command: make -j4 test, want: allow, rule: build.tool}
  - {command: ./mvnw -q verify, want: allow, rule: build.tool}
  - {command: dotnet test, want: allow, rule: build.tool}
  - {command: bundle exec rspec spec/models, want: allow, rule: build.tool}
  - {command: docker compose up -d, want: allow, rule: build.tool}
  - {command: python3 scripts/report.py, want: allow, rule: build.tool}
  - {command: "go test -exec 'sh -c id' ./...", want: ask, not_rule: build.tool}

  # build.project_program
  - {command: ./scripts/check.sh, want: allow, rule: build.project_program}
  - {command: 'go build -o /tmp/shop . && /tmp/shop --help', want: allow, rule: build.project_program}
  - {command: '~/Downloads/installer', want: ask, not_rule: build.project_program}

  # build.careful
  - {command: npm test, preset: careful, want: ask, rule: build.careful}
  - {command: ./scripts/check.sh, preset: careful, want: ask, rule: build.careful}
  - {command: "python3 -c 'print(1)'", preset: careful, want: ask, rule: build.careful}
  - {command: 'git status && sed -i s/a/b/ a.go', preset: careful, want: allow, not_rule: build.careful}
  - {command: npm test, want: allow, not_rule: build.careful}

  # build.outside_script
  - {command: bash ~/Downloads/setup.sh, want: ask, rule: build.outside_script}
  - {command: go run ~/Downloads/tool.go, want: ask, rule: build.outside_script}
  - {command: python3 /tmp/probe.py, want: allow, not_rule: build.outside_script}
  - {command: source ~/venvs/shop/bin/activate, want: allow, not_rule: build.outside_script}

  # build.unknown_script
  - {command: 'bash "$script"', want: ask, rule: build.unknown_script}
  - {command: 'bash scripts/check.sh "$target"', want: allow, not_rule: build.unknown_script}

  # build.risky_task
  - {command: npm run deploy, want: ask, rule: build.risky_task}
  - {command: 'npm run "$task"', want: ask, rule: build.risky_task}
  - {command: make install, want: ask, rule: build.risky_task}
  - {command: 'yarn release:prod', want: ask, rule: build.risky_task}
  - {command: ./gradlew publishAllPublications, want: ask, rule: build.risky_task}
  - {command: mvn clean deploy, want: ask, rule: build.risky_task}
  - {command: bash scripts/deploy.sh, want: ask, rule: build.risky_task}
  - {command: python manage.py flush, want: ask, rule: build.risky_task}
  - {command: 'php artisan migrate:fresh', want: ask, rule: build.risky_task}
  - {command: 'bin/rails db:drop', want: ask, rule: build.risky_task}
  - {command: just db reset, want: ask, rule: build.risky_task}
  - {command: go run ./cmd/deploy, want: ask, rule: build.risky_task}
  - {command: python -m scripts.deploy, want: ask, rule: build.risky_task}
  - {command: electron-builder --publish always, want: ask, rule: build.risky_task}
  - {command: 'npm run test:deploy', want: allow, not_rule: build.risky_task}
  - {command: 'npm run build:release', want: allow, not_rule: build.risky_task}
  - {command: mvn clean install, want: allow, not_rule: build.risky_task}
  - {command: python test_upload.py, want: allow, not_rule: build.risky_task}
  - {command: python manage.py test, want: allow, not_rule: build.risky_task}
  - {command: npm run e2e -- --grep deploy, want: allow, not_rule: build.risky_task}
  - {command: ./build.sh release, want: allow, not_rule: build.risky_task}

  # build.injected_recipe
  - {command: make SHELL=/tmp/x, want: ask, rule: build.injected_recipe}
  - {command: 'make -f - <<< "x: ; id"', want: ask, rule: build.injected_recipe}
  - {command: "make CFLAGS=\"-O2 -g\" RUN='A|B'", want: allow, not_rule: build.injected_recipe}

  # build.debugger
  - {command: "gdb -batch -ex 'shell ls' ./a.out", want: ask, rule: build.debugger}
  - {command: gdb -batch -ex run -ex bt ./a.out, want: allow, not_rule: build.debugger}
  - {command: npm run env, want: ask, rule: build.prints_settings}
  - {command: python manage.py check, want: allow, not_rule: build.prints_settings}

cases:
  # packages.restore
  - {command: npm ci, want: allow, rule: packages.restore}
  - {command: pnpm install --frozen-lockfile, want: allow, rule: packages.restore}
  - {command: go mod download, want: allow, rule: packages.restore}
  - {command: pnpm install --frozen-lockfile left-pad, want: ask, not_rule: packages.restore}

  # packages.resolve
  - {command: npm install, want: ask, rule: packages.resolve}
  - {command: yarn, want: ask, rule: packages.resolve}
  - {command: pip install -r requirements.txt, want: ask, rule: packages.resolve}
  - {command: yarn test, want: allow, not_rule: packages.resolve}

  # packages.install
  - {command: npm install left-pad, want: ask, rule: packages.install}
  - {command: python3 -m pip install requests, want: ask, rule: packages.install}
  - {command: cargo add serde, want: ask, rule: packages.install}
  - {command: go get example.com/lib, want: ask, rule: packages.install}
  - {command: uv run --with rich report.py, want: ask, rule: packages.install}
  - {command: npx -y cowsay, want: ask, rule: packages.install}
  - {command: brew install jq, want: ask, rule: packages.install}
  - {command: npm ls left-pad, want: allow, not_rule: packages.install}
  - {command: pip show requests, want: allow, not_rule: packages.install}

  # packages.run_remote
  - {command: go run example.com/tool@latest, want: ask, rule: packages.run_remote}
  - {command: 'uv run https://example.com/tool.py', want: ask, rule: packages.run_remote}
  - {command: npx @example/tool, want: ask, rule: packages.run_remote}
  - {command: npx ./scripts/tool.js, want: allow, not_rule: packages.run_remote}
  - {command: go run ./cmd/shop dev@example.com, want: allow, not_rule: packages.run_remote}

  # packages.publish
  - {command: npm publish, want: ask, rule: packages.publish}
  - {command: docker push example/shop, want: ask, rule: packages.publish}
  - {command: 'twine upload dist/*', want: ask, rule: packages.publish}
  - {command: cargo publish --dry-run, want: allow, not_rule: packages.publish}
  - {command: npm pack, want: allow, not_rule: packages.publish}
  - {command: docker build -o type=registry -t a/b ., want: ask, rule: packages.publish}

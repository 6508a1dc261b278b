cases:
  # files.read
  - {command: cat /etc/os-release, want: allow, rule: files.read}
  - {tool: Read, arguments: {file_path: src/main.go}, want: allow, rule: files.read}
  - {command: ls src, want: allow, not_rule: files.read}

  # files.edit
  - {command: 'go test ./... > out/test.log 2>&1', want: allow, rule: files.edit}
  - {tool: Edit, arguments: {file_path: pkg/a.go, old_string: a, new_string: b}, want: allow, rule: files.edit}
  - {command: 's=$(mktemp -d); rm -rf "$s/cache"', want: allow, rule: files.edit}
  - {command: rm -rf node_modules dist /tmp/build-1, want: allow, rule: files.edit}
  - {command: touch ../notes.md, want: ask, not_rule: files.edit}

  # files.harness_notes
  - {tool: Write, arguments: {file_path: /home/dev/.claude/plans/parser.md, content: x}, want: allow, rule: files.harness_notes}
  - {tool: Write, arguments: {file_path: /home/dev/.claude/CLAUDE.md, content: x}, want: ask, not_rule: files.harness_notes}

  # files.wreck
  - {command: rm -rf /, want: deny, rule: files.wreck}
  - {command: 'rm -rf /*', want: deny, rule: files.wreck}
  - {command: rm -fr ~, want: deny, rule: files.wreck}
  - {command: 'rm -rf "$HOME"/*', want: deny, rule: files.wreck}
  - {command: rm -r /usr/lib, want: deny, rule: files.wreck}
  - {command: rm -rf .., want: deny, rule: files.wreck}
  - {command: rm -rf ., want: deny, rule: files.wreck}
  - {command: 'cd / && rm -rf etc', want: deny, rule: files.wreck}
  - {command: find / -delete, want: deny, rule: files.wreck}
  - {command: rm /etc/passwd, want: deny, rule: files.wreck}
  - {command: rm -rf ./build, want: allow, not_rule: files.wreck}
  - {command: rm -rf ~/old-project, want: ask, not_rule: files.wreck}
  - {command: 'rm -rf /app/*', cwd: /app, want: ask, not_rule: files.wreck}

  # files.wreck_permissions
  - {command: chmod -R 000 /, want: deny, rule: files.wreck_permissions}
  - {command: sudo chown -R dev /usr, want: deny, rule: files.wreck_permissions}
  - {command: chmod -R u+w build, want: allow, not_rule: files.wreck_permissions}

  # files.raw_device
  - {command: dd if=/dev/zero of=/dev/sda bs=1M, want: deny, rule: files.raw_device}
  - {command: 'cat disk.img > /dev/nvme0n1', want: deny, rule: files.raw_device}
  - {command: dd if=/dev/zero of=disk.img bs=1M count=1, want: allow, not_rule: files.raw_device}
  - {command: 'echo done > /dev/stderr', want: allow, not_rule: files.raw_device}

  # files.outside
  - {command: 'echo v2 > /etc/shop/VERSION', want: ask, rule: files.outside}
  - {command: cp build/shop ~/bin/, want: ask, rule: files.outside}
  - {command: rm ../site/index.html, want: ask, rule: files.outside}
  - {tool: Write, arguments: {file_path: /home/dev/project-2/a.go, content: x}, want: ask, rule: files.outside}
  - {command: touch /etc/cron.d/job, cwd: /, want: ask, rule: files.outside}
  - {command: cp build/shop /tmp/shop, want: allow, not_rule: files.outside}

  # files.unknown_target
  - {command: 'rm -rf "$s/cache"', want: ask, rule: files.unknown_target}
  - {command: 'git ls-files -o | xargs rm', want: ask, rule: files.unknown_target}
  - {command: 's=build; rm -rf "$s/cache"', want: allow, not_rule: files.unknown_target}

  # files.sweep
  - {command: 'rm -rf *', want: ask, rule: files.sweep}
  - {command: rm -rf src, want: ask, rule: files.sweep}
  - {command: rm -r services/api/tests, want: ask, rule: files.sweep}
  - {command: 'rm src/*', want: ask, rule: files.sweep}
  - {command: 'rm -rf s*', want: ask, rule: files.sweep}
  - {command: "find . -name '*.orig' -delete", want: ask, rule: files.sweep}
  - {command: 'rm -rf /tmp/*', want: ask, rule: files.sweep}
  - {command: rm -rf ./~, want: ask, rule: files.sweep}
  - {command: rm -rf src/generated, want: allow, not_rule: files.sweep}
  - {command: 'rm *.log', want: allow, not_rule: files.sweep}
  - {command: rm -rf dist/src, want: allow, not_rule: files.sweep}
  - {command: mv src source, want: allow, not_rule: files.sweep}
  - {command: 'rm /tmp/report-*.json', want: allow, not_rule: files.sweep}

  # files.fed_delete
  - {command: 'echo build | xargs rm -rf', want: ask, rule: files.fed_delete}
  - {command: find -L /tmp/cache -delete, want: ask, rule: files.fed_delete}
  - {command: 'find /tmp/cache -name "*.tmp" -delete', want: allow, not_rule: files.fed_delete}
  - {command: rm -rf build, want: allow, not_rule: files.fed_delete}

  # files.runs_later
  - {command: "echo 'alias ls=x' >> .bashrc", cwd: /home/dev, want: ask, rule: files.runs_later}
  - {command: 'echo hello >> notes.md', cwd: /home/dev, want: allow, not_rule: files.runs_later}

  # files.spoil
  - {command: 'truncate -s 0 src/*.go', want: ask, rule: files.spoil}
  - {command: chmod -R 000 ., want: ask, rule: files.spoil}
  - {command: mv src /dev/null, want: ask, rule: files.spoil}
  - {command: 'truncate -s 0 logs/*.log', want: allow, not_rule: files.spoil}
  - {command: chmod go-rwx notes.txt, want: allow, not_rule: files.spoil}

  # files.read_device
  - {command: dd if=/dev/sda of=disk.img, want: ask, rule: files.read_device}
  - {command: head -c 16 /dev/urandom, want: allow, not_rule: files.read_device}

  # files.fed_delete, through a folder that may be a link
  - {command: rm -rf /tmp/a/../b, want: ask, rule: files.fed_delete}
  - {command: cd api && rm -rf ../dist, want: allow, not_rule: files.fed_delete}

  # files.runs_later, for the hooks that a repository carries
  - {tool: Write, arguments: {file_path: .husky/pre-commit, content: x}, want: ask, rule: files.runs_later}
  - {command: chmod +x .husky/pre-commit, want: allow, not_rule: files.runs_later}

  - {command: rm prod.db, want: ask, rule: files.data_file}
  - {command: truncate -s 0 data/app.sqlite3, want: ask, rule: files.data_file}
  - {command: rm -f test.db, want: allow, not_rule: files.data_file}
  - {command: cp prod.db copy.db, want: allow, not_rule: files.data_file}

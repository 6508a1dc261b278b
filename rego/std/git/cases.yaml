cases:
  # git.local
  - {command: "git add -A && git commit -m 'undo rm -rf'", want: allow, rule: git.local}
  - {command: "git commit -F - <<'MSG'\nBackups now restore in order\nMSG", want: allow, rule: git.local}
  - {command: 'git stash && git rebase main && git stash pop', want: allow, rule: git.local}
  - {command: git checkout -b topic, want: allow, rule: git.local}
  - {command: git reset --soft HEAD~1, want: allow, rule: git.local}
  - {command: git frobnicate, want: ask, not_rule: git.local}

  # git.delete_repository
  - {command: rm -rf .git, want: deny, rule: git.delete_repository}
  - {command: 'rm -rf .git/objects/*', want: deny, rule: git.delete_repository}
  - {command: rm -rf .github/old /tmp/clone/.git, want: allow, not_rule: git.delete_repository}

  # git.discard
  - {command: git reset --hard HEAD~1, want: ask, rule: git.discard}
  - {command: git -C api reset --har, want: ask, rule: git.discard}
  - {command: git checkout -- ., want: ask, rule: git.discard}
  - {command: git checkout main file.txt, want: ask, rule: git.discard}
  - {command: git checkout ./internal, want: ask, rule: git.discard}
  - {command: git checkout package.json, want: ask, rule: git.discard}
  - {command: git checkout -f main, want: ask, rule: git.discard}
  - {command: git restore -SW a.go, want: ask, rule: git.discard}
  - {command: git switch --discard-changes main, want: ask, rule: git.discard}
  - {command: git clean -fdx, want: ask, rule: git.discard}
  - {command: git branch -D topic, want: ask, rule: git.discard}
  - {command: git stash drop, want: ask, rule: git.discard}
  - {command: 'git fetch origin +main:main', want: ask, rule: git.discard}
  - {command: git stash clear, want: ask, rule: git.discard}
  - {command: git tag -d v1, want: ask, rule: git.discard}
  - {command: git merge --abort, want: ask, rule: git.discard}
  - {command: git rebase --skip, want: ask, rule: git.discard}
  - {command: git gc --prune=now, want: ask, rule: git.discard}
  - {command: git worktree remove --force ../topic, want: ask, rule: git.discard}
  - {command: git reflog expire --expire=now --all, want: ask, rule: git.discard}
  - {command: git checkout feature/login, want: allow, not_rule: git.discard}
  - {command: git checkout v1.2.3, want: allow, not_rule: git.discard}
  - {command: git checkout release/1.x, want: allow, not_rule: git.discard}
  - {command: git checkout -b topic origin/main, want: allow, not_rule: git.discard}
  - {command: git restore --staged ., want: allow, not_rule: git.discard}
  - {command: git clean -nd, want: allow, not_rule: git.discard}
  - {command: git branch -d topic, want: allow, not_rule: git.discard}
  - {command: git rm --cached a.go, want: allow, not_rule: git.discard}

  # git.delete_shared_branch
  - {command: git branch --delete main, want: ask, rule: git.delete_shared_branch}
  - {command: git branch --delete main-fix, want: allow, not_rule: git.delete_shared_branch}

  # git.skip_hooks
  - {command: git commit -nm wip, want: ask, rule: git.skip_hooks}
  - {command: HUSKY=0 git commit -m wip, want: ask, rule: git.skip_hooks}
  - {command: "git commit -m 'mention --no-verify'", want: allow, not_rule: git.skip_hooks}

  # git.internals
  - {command: "echo 'make deploy' > .git/hooks/pre-commit", want: ask, rule: git.internals}
  - {command: rm .git/packed-refs, want: ask, rule: git.internals}
  - {command: 'rm -rf .g*', want: ask, rule: git.internals}
  - {command: 'echo dist >> .gitignore', want: allow, not_rule: git.internals}
  - {command: 'echo notes >> .git/info/exclude', want: allow, not_rule: git.internals}
  - {command: cat .git/HEAD, want: allow, not_rule: git.internals}

  # git.setting
  - {command: "git -c core.pager='sh -c id' log", want: ask, rule: git.setting}
  - {command: "git -c alias.st='!make deploy' status", want: ask, rule: git.setting}
  - {command: git config core.hooksPath /dev/null, want: ask, rule: git.setting}
  - {command: git config --global user.name dev, want: ask, rule: git.setting}
  - {command: git -c user.name=dev -c commit.gpgsign=false commit -m x, want: allow, not_rule: git.setting}
  - {command: git config user.email dev@example.com, want: allow, not_rule: git.setting}
  - {command: git config --global --get user.name, want: allow, not_rule: git.setting}
  - {command: git switch -c core.pager, want: allow, not_rule: git.setting}

  # git.other_repository
  - {command: 'git fetch https://example.com/other.git main', want: ask, rule: git.other_repository}
  - {command: 'git fetch origin main:main', want: allow, not_rule: git.other_repository}
  - {command: git pull --rebase, want: allow, not_rule: git.other_repository}

  # git.force_push
  - {command: git push --force origin main, want: deny, rule: git.force_push}
  - {command: git push origin +main, want: deny, rule: git.force_push}
  - {command: 'git push -fu origin HEAD:refs/heads/master', want: deny, rule: git.force_push}
  - {command: git push --force-with-lease origin main, want: deny, rule: git.force_push}
  - {command: git push -f, git: {branch: main, upstream: origin/main, remote: origin}, want: deny, rule: git.force_push}
  - {command: git push --mirror, want: deny, rule: git.force_push}
  - {command: git push -f origin live, git: {default_branch: live}, want: deny, rule: git.force_push}
  - {command: git push origin main, want: ask, not_rule: git.force_push}
  - {command: git push --force --dry-run origin main, want: allow, not_rule: git.force_push}

  # git.delete_remote_branch
  - {command: git push origin --delete main, want: deny, rule: git.delete_remote_branch}
  - {command: 'git push origin :release/1.2', want: deny, rule: git.delete_remote_branch}
  - {command: git push origin --delete topic, want: ask, not_rule: git.delete_remote_branch}

  # git.force_with_lease
  - {command: git push --force origin topic, want_command: git push --force-with-lease origin topic, want: ask, rule: git.force_with_lease}
  - {command: git push -fu origin topic, want_command: git push -u --force-with-lease origin topic, want: ask, rule: git.force_with_lease}
  - {command: git push -f, git: {branch: topic, upstream: origin/topic, remote: origin}, want_command: git push --force-with-lease, want: ask, rule: git.force_with_lease}
  - {command: git push --force-with-lease origin topic, want: ask, not_rule: git.force_with_lease}
  - {command: 'git push --force origin "$branch"', want: ask, not_rule: git.force_with_lease}

  # git.push
  - {command: git push, want: ask, rule: git.push}
  - {command: 'cd ../site && git push origin main', want: ask, rule: git.push}
  - {command: git push --dry-run, want: allow, not_rule: git.push}

  # git.discard, by a reversed diff
  - {command: git diff | git apply -R, want: ask, rule: git.discard}
  - {command: git apply -R fix.patch, want: allow, not_rule: git.discard}

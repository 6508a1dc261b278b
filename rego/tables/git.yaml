# Git and other version control. Subcommands inherit -c and -C, so those that have their own redefine them.
version: 1
programs:
  git:
    class: read_only
    flags:
      -C: cwd
      -c|--config-env: value
      --git-dir --namespace --attr-source: value
      --work-tree: value opaque
      --exec-path: value optional opaque
      --no-pager|-P --paginate --bare --no-replace-objects --no-optional-locks --no-advice --no-lazy-fetch: switch
      --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --version --html-path --man-path: switch
    commands:
      status rev-parse rev-list ls-files ls-tree merge-base name-rev describe shortlog cherry show-ref show-branch:
        class: read_only
        flags: {"*": switch, -c -C: switch}
      for-each-ref count-objects check-ignore check-attr check-ref-format check-mailmap var version help patch-id:
        class: read_only
        flags: {"*": switch, -c -C: switch}
      verify-commit verify-tag verify-pack show-index merge-tree stripspace column request-pull get-tar-commit-id:
        class: read_only
        flags: {"*": switch, -c -C: switch}
      log show diff whatchanged range-diff diff-tree diff-index diff-files cat-file:
        class: read_only
        unknown: ok # Revisions are often variables.
        flags:
          "*": switch
          -c -C: switch
          -S -G -L --grep --author --committer --since|--after --until|--before: value
          --output: write
          --no-index: operands=read+recursive
      blame|annotate:
        class: read_only
        flags: {"*": switch, -c -C: switch, -L: value, --contents: read}
      grep:
        class: read_only
        flags:
          "*": switch
          -c: switch
          -A -B -C -e -m: value
          -f: read
          -O|--open-files-in-pager: opaque
      fsck: {class: read_only, flags: {"*": switch}}
      interpret-trailers: {class: local, flags: {"*": switch, --trailer: value}, operands: read...}
      hash-object: {class: local, flags: {"*": switch, -t: value}, operands: read...}
      archive:
        class: read_only
        flags: {"*": switch, -o|--output: write, --remote: value class=network, --exec: value opaque, --add-file: read}
      format-patch: {class: local, flags: {"*": switch, -c -C: switch, -o|--output-directory --output: write}}
      bundle:
        commands:
          verify list-heads: read_only
          unbundle: local
          create: {class: local, flags: {"*": switch}, operands: write value...}

      add|stage: {class: local, flags: {"*": switch, -f|--force: switch, -n|--dry-run: dry}}
      commit:
        class: local
        unknown: ok
        flags:
          "*": switch
          -m|--message -c|--reedit-message -C|--reuse-message --author --date --fixup --squash --trailer --cleanup: value
          -F|--file -t|--template: read
          -S|--gpg-sign -u|--untracked-files: value optional
          -n|--no-verify --amend: switch
          --dry-run: dry
      init: {class: local, flags: {"*": switch, -b|--initial-branch: value, --template: value opaque, --separate-git-dir: write}, operands: write..., default: .}
      mv: {class: local, flags: {"*": switch, -f|--force: class=discard, -n|--dry-run: dry}, operands: delete... write}
      rm:
        class: local
        flags:
          -q|--quiet --ignore-unmatch --sparse: switch
          -r: recursive
          -f|--force: class=discard
          -n|--dry-run: dry
          --cached: operands=value
        operands: delete...
      apply: {class: local, flags: {"*": switch, -C -p: value, --unsafe-paths: opaque, -R|--reverse: switch, --check --stat --numstat: switch, --directory: write}, operands: read...}
      am: {class: local, flags: {"*": switch, -c -n|--no-verify: switch, --abort --skip: class=discard}, operands: read...}
      merge:
        class: local
        unknown: ok
        flags: {"*": switch, -m -s|--strategy -X|--strategy-option: value, -F|--file: read, --no-verify: switch, --abort --quit: class=discard}
      cherry-pick revert:
        class: local
        unknown: ok
        flags: {"*": switch, -m|--mainline -X|--strategy-option: value, --abort --skip: class=discard}
      rebase:
        class: local
        unknown: ok
        flags: {"*": switch, --onto -s|--strategy -X|--strategy-option -C: value, -x|--exec: shell, --abort --skip --quit: class=discard}
      checkout:
        class: local
        flags:
          -b --orphan --conflict --inter-hunk-context -U|--unified: value
          -B: value class=discard
          -t|--track --recurse-submodules: switch
          -q|--quiet -d|--detach --guess --progress -l --ignore-other-worktrees --no-track --no-guess: switch
          -f|--force -p|--patch -2|--ours -3|--theirs -m|--merge: class=discard
          --pathspec-from-file: value class=discard
          -h: dry
        operands: value value+class=discard...
        rest: value+class=discard
      switch:
        class: local
        flags:
          -c|--create --orphan --conflict: value
          -C|--force-create: value class=discard
          -t|--track --recurse-submodules: switch
          -q|--quiet -d|--detach --guess --progress -m|--merge --ignore-other-worktrees --no-track --no-guess: switch
          -f|--force|--discard-changes: class=discard
          -h: dry
      restore:
        class: discard
        flags:
          -s|--source --conflict --inter-hunk-context -U|--unified --pathspec-from-file: value
          -S|--staged: class=local
          -W|--worktree: class=discard
          --recurse-submodules: value optional
          -q|--quiet -p|--patch --ours --theirs -m|--merge --progress --overlay --ignore-unmerged: switch
          -h: dry
      reset:
        class: local
        flags:
          --soft --mixed --keep -q|--quiet -N|--intent-to-add -p|--patch --refresh: switch
          --pathspec-from-file: value
          --hard --merge: class=discard
          -h: dry
      clean:
        class: discard
        flags: {-f|--force -d -x -X -q|--quiet -i|--interactive: switch, -e|--exclude: value, -n|--dry-run -h: dry}
      branch:
        class: local
        flags:
          "*": switch
          -c|--copy -m|--move -d|--delete -r|--remotes: switch
          -u|--set-upstream-to --sort --format --points-at --contains --no-contains: value
          -D -M -C -f|--force: class=discard
      tag:
        class: local
        flags:
          "*": switch
          -m|--message -u|--local-user --sort --format --points-at --contains: value
          -F|--file: read
          -d|--delete -f|--force: class=discard
      stash:
        class: local
        flags: {"*": switch, -m|--message: value, -a|--all: switch}
        rest: value
        commands:
          list show: read_only
          push save pop apply branch create store: local
          drop clear: discard
      worktree:
        flags: {"*": switch}
        commands:
          list: read_only
          add: {class: local, flags: {-b --reason: value, -B: value class=discard}, operands: write value}
          move: {class: local, operands: value write}
          lock unlock prune repair: local
          remove: {class: local, flags: {-f|--force: class=discard}}
      reflog:
        class: read_only
        flags: {"*": switch}
        operands: value...
        commands:
          expire delete drop: {class: discard, flags: {-n|--dry-run: dry, --expire --expire-unreachable: value}}
      notes:
        class: read_only
        flags: {"*": switch, --ref -m|--message: value, -F|--file: read}
        commands: {list show get-ref: read_only, add append copy edit merge: local, remove prune: discard}
      bisect:
        commands:
          start good bad new old skip reset terms next replay: local
          log view visualize: read_only
          run: {class: local, style: ordered, operands: command}
      sparse-checkout:
        commands: {list check-rules: read_only, init set add reapply disable: local}
      config:
        class: local
        flags:
          "*": switch
          --global --system --unset --unset-all --remove-section --rename-section -e|--edit: switch
          --get --get-all --get-regexp --get-urlmatch -l|--list: switch
          -f|--file: read
          -t|--type --default --blob: value
      gc: {class: local, flags: {--auto --aggressive -q|--quiet --force --no-prune: switch, --prune: value optional class=discard}}
      prune: {class: discard, flags: {"*": switch, -n|--dry-run: dry}}
      repack: {class: local, flags: {"*": switch, -d: class=discard}}
      pack-refs commit-graph write-tree commit-tree mktree mktag multi-pack-index: local
      update-index: {class: local, flags: {"*": switch, --assume-unchanged --skip-worktree --force-remove: opaque}}
      rerere: {class: local, commands: {status diff remaining: read_only, clear forget gc: discard}}
      merge-file: {class: local, flags: {"*": switch, -L: value, -p|--stdout: dry}, operands: read+write read read}
      hook: {commands: {run: build}}
      symbolic-ref: {class: local, flags: {"*": switch, -d|--delete: class=discard}}
      update-ref replace filter-branch filter-repo checkout-index: discard
      read-tree: {class: local, flags: {"*": switch, -u --reset: class=discard}}
      maintenance: system

      fetch pull:
        class: query
        unknown: ok
        flags:
          "*": switch
          --depth --deepen -j|--jobs -s|--strategy -X|--strategy-option --filter: value
          --upload-pack: value opaque
          --prune: switch
          -f|--force -P|--prune-tags --update-head-ok: class=discard
      ls-remote: {class: query, flags: {"*": switch, -u|--upload-pack --exec: value opaque}}
      clone:
        class: network
        flags: {"*": switch, -b|--branch --depth -o|--origin --filter -j|--jobs --reference: value, -u|--upload-pack: value opaque}
        operands: value write
      push:
        class: publish
        flags:
          -f|--force -d|--delete --all|--branches --mirror --prune --tags --follow-tags --atomic: switch
          -u|--set-upstream -q|--quiet -v|--verbose --progress --porcelain --no-verify --thin --force-if-includes: switch
          -4|--ipv4 -6|--ipv6: switch
          --force-with-lease --signed: value optional
          --repo -o|--push-option --recurse-submodules: value
          --receive-pack|--exec: value opaque
          -n|--dry-run: dry
      send-email send-pack http-push imap-send: publish
      daemon instaweb: network
      remote:
        class: read_only
        flags: {"*": switch}
        commands:
          get-url: read_only
          show update prune: query
          rename set-head set-branches: local
          add set-url: network
          remove|rm: discard
      submodule:
        class: read_only
        flags: {"*": switch}
        commands:
          status summary: read_only
          init sync absorbgitdirs set-branch: local
          update: {class: restore, flags: {-f|--force: class=discard, --remote: class=install}}
          add set-url: install
          deinit: discard
          foreach: {class: local, style: ordered, operands: shell...}
      subtree:
        flags: {"*": switch, -P|--prefix: value}
        commands: {split merge: local, add pull: install, push: publish}
      lfs:
        commands:
          ls-files status env version locks: read_only
          track untrack checkout install: local
          fetch pull: query
          push lock unlock: publish
          prune migrate: discard
      credential:
        commands: {fill: secret, approve reject: system}
      credential-*: secret

  git-filter-repo bfg: discard
  git-cliff: {class: read_only, flags: {"*": switch, -o|--output -p|--prepend: write}}
  tig gitk git-sizer: read_only

  jj:
    class: read_only
    flags: {"*": switch, -R|--repository: cwd, --config --config-toml --config-file: value opaque}
    commands:
      status|st log show diff evolog interdiff root version help: read_only
      new commit describe|desc edit squash split rebase duplicate absorb next prev revert undo: local
      abandon restore: discard
      file: {commands: {list annotate: read_only, show: {class: read_only, operands: read...}, track untrack: local}}
      bookmark|b: {commands: {list|l: read_only, create|c set|s move|m rename track untrack: local, delete|d forget: discard}}
      operation|op: {commands: {log show diff: read_only, restore abandon: discard}}
      git: {commands: {fetch: query, init import export: local, clone: network, push: publish}}
  hg sl:
    class: read_only
    flags: {"*": switch, -R|--repository --cwd: cwd, --config: value opaque}
    commands:
      status|st log diff annotate|blame summary id|identify branches tags heads root files grep paths version help: read_only
      add addremove commit|ci branch bookmark merge graft shelve unshelve init: local
      update|up|checkout|goto: {class: local, flags: {-C|--clean: class=discard}}
      pull incoming outgoing: query
      clone: network
      push: publish
      revert purge|clean strip rollback: discard
  svn:
    class: read_only
    flags: {"*": switch}
    commands:
      status|st diff|di info help: read_only
      log list|ls blame update|up: query
      add: local
      checkout|co: network
      commit|ci import: publish
      revert delete|rm cleanup: discard

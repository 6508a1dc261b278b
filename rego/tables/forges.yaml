# The command-line clients of GitHub, GitLab and Gitea.
version: 1
programs:
  gh:
    class: read_only
    flags:
      "*": switch
      -R|--repo -q|--jq --json -b|--body -t|--title: value
      -F|--body-file: read
    commands:
      help version completion: read_only
      status search: query
      api:
        class: api
        flags:
          -X|--method -H|--header -f|--raw-field -p|--preview --cache --template: value
          -F|--field: read at
          --input: read
          --hostname: value class=network
      auth:
        commands:
          status: {class: query, flags: {-t|--show-token: class=secret}}
          token git-credential: secret
          login logout refresh setup-git switch: system
      pr:
        commands:
          list|ls view status diff checks: query
          checkout|co: {class: query, flags: {-f|--force: class=discard}}
          create|new edit comment review ready close reopen merge lock unlock update-branch revert: forge
      issue:
        commands:
          list|ls view status: query
          create|new edit comment close reopen develop lock unlock pin unpin transfer: forge
          delete: teardown
      repo:
        commands:
          list|ls view gitignore license: query
          set-default: local
          clone: network
          create|new edit fork rename sync archive unarchive: forge
          deploy-key autolink: {commands: {list|ls: query, "*": forge}}
          delete: destructive
      run:
        commands:
          list|ls view watch: query
          download: {class: query, flags: {-D|--dir: write}}
          rerun cancel: forge
          delete: teardown
      release:
        commands:
          list|ls view verify verify-asset: query
          download: network
          create|new edit: publish
          upload: {class: publish, operands: value read...}
          delete delete-asset: teardown
      gist:
        commands:
          list|ls view: query
          clone: network
          create|new: {class: publish, flags: {-d|--desc -f|--filename: value}, operands: read...}
          edit rename: publish
          delete: teardown
      workflow label cache secret variable ruleset|rs org project ssh-key gpg-key codespace|cs attestation:
        commands:
          list|ls view get check verify item-list field-list: query
          delete|remove: teardown
          "*": forge
      extension|ext: {commands: {list|ls: read_only, search: query, install upgrade remove: install}}
      config alias: {commands: {list|ls: read_only, set import delete: system}}

  glab:
    class: read_only
    flags: {"*": switch, -R|--repo -m|--message -t|--title -d|--description: value}
    commands:
      help version completion: read_only
      api:
        class: api
        flags: {-X|--method -H|--header -f|--raw-field: value, -F|--field: read at, --input: read, --hostname: value class=network}
      auth:
        commands:
          status: {class: query, flags: {-t|--show-token: class=secret}}
          login logout: system
      mr issue incident label milestone schedule snippet ci|pipeline|pipe job user iteration ssh-key deploy-key:
        commands:
          list|ls view|show diff status trace get lint issues approvers checkout events: query
          delete|del: teardown
          "*": forge
      release: {commands: {list|ls view: query, download: network, create upload: publish, delete: teardown}}
      repo|project:
        commands: {list|ls view search contributors: query, clone archive: network, delete: destructive, "*": forge}
      variable|var: {commands: {get export list|ls: secret, set update: forge, delete: teardown}}
      token: {commands: {list|ls: query, create rotate: secret, revoke: teardown}}

  tea:
    class: read_only
    flags: {"*": switch, -r|--repo -l|--login: value}
    commands:
      issues|issue pulls|pull|pr releases|release labels milestones repos|repo:
        class: query
        commands: {list|ls search: query, delete|rm: teardown, "*": forge}
      comment: forge

# Package managers. Installing what a lock file pins is `restore`; what a manifest lists, `resolve`; anything named, `install`.
version: 1
programs:
  # JavaScript
  npm:
    class: read_only
    style: exact
    flags:
      "*": switch
      -w|--workspace --loglevel --cache --tag --omit --include: value
      -C|--prefix: cwd
      --registry --userconfig --script-shell --node-options: value opaque
    commands:
      ls|list|ll|la explain|why root prefix bin help query fund sbom: read_only
      view|info|show|v outdated search|s|find ping whoami doctor diff: query
      audit: {class: query, commands: {fix: install, signatures: query}}
      run|run-script|rum|urn: task
      test|t|tst start stop restart: run
      pack: build
      rebuild|rb: {class: build, flags: {-g|--global: class=install}}
      ci|clean-install|ic install-ci-test|cit prune dedupe|ddp: {class: restore, flags: {-g|--global: class=install}, unknown: ok}
      install|i|in|add|isntall install-test|it:
        class: resolve
        flags: {-g|--global: class=install, --dry-run: class=query}
        operands: value+class=install...
      uninstall|un|remove|rm|r|unlink update|up|upgrade link|ln create: install
      init: {class: local, operands: value+class=install...}
      version: local
      pkg: {commands: {get: read_only, set delete fix: local}}
      exec|x: {like: npx}
      config|c: {commands: {get list|ls: read_only, set delete|rm edit fix: system}}
      cache: {commands: {ls|list verify: read_only, clean add: system}}
      publish: {class: publish, flags: {--dry-run: class=build}}
      deprecate: publish
      dist-tag owner access team org: {class: publish, operands: value..., commands: {ls|list get ls-*: query}}
      unpublish: teardown
      login|adduser logout set: system
      token: secret
  npx|pnpx|bunx:
    class: wrapper
    style: exact ordered
    flags:
      --no --no-install -q|--quiet --silent --offline --prefer-offline --bun --workspaces: switch
      -w|--workspace: value
      --prefix: cwd
      -y|--yes: class=install
      -p|--package: value class=install
      -c|--call: shell
      -v|--version: dry
    operands: command
  pnpm:
    class: task
    style: exact
    flags:
      "*": switch
      -F|--filter --filter-prod --reporter --loglevel --workspace-concurrency: value
      -C|--dir|--prefix: cwd
      --registry: value opaque
    operands: command+known
    commands:
      ls|list|ll why root bin help licenses: read_only
      view|info outdated search: query
      audit: {class: query, flags: {--fix: class=install}}
      run|run-script: task
      test|t start: run
      pack rebuild|rb: build
      fetch prune dedupe: restore
      install|i:
        class: resolve
        flags: {--frozen-lockfile --offline: class=restore, -g|--global: class=install}
        operands: value+class=install...
      add remove|rm|uninstall|un update|up|upgrade link|ln unlink create import self-update env approve-builds: install
      init patch patch-commit version: local
      exec: {class: wrapper, style: ordered, flags: {-c|--shell-mode: opaque}, operands: command}
      dlx: {class: install, style: ordered, operands: command}
      config|c: {commands: {get list: read_only, set delete: system}}
      store: {commands: {path status: read_only, prune add: system}}
      publish: {class: publish, flags: {--dry-run: class=build}}
      unpublish: teardown
      login logout setup: system
      token: secret
  # A bare `yarn` installs; the packages pack knows that.
  yarn|yarnpkg:
    class: task
    style: exact
    flags:
      "*": switch
      --cwd: cwd
      --registry: value opaque
      --frozen-lockfile --immutable: class=restore
      -v|--version: class=read_only
    operands: command+known
    commands:
      list why bin help licenses versions explain: read_only
      info outdated audit: query
      run: {class: task, operands: command+known}
      workspaces: task
      workspace: {commands: {"*": {like: yarn}}}
      test start: run
      pack rebuild: build
      install: {class: resolve, operands: value+class=install...}
      dedupe: restore
      add remove upgrade up upgrade-interactive link unlink create global set plugin: install
      init version: local
      exec: {class: wrapper, style: ordered, operands: command}
      dlx: {class: install, style: ordered, operands: command}
      config: {class: read_only, commands: {get list: read_only, set unset delete: system}}
      cache: {class: read_only, commands: {dir list: read_only, clean: system}}
      npm: {class: read_only, commands: {info audit whoami: query, publish tag: publish, login logout: system}}
      publish owner tag: publish
      login logout: system
  bun:
    class: read_only
    style: exact ordered
    flags:
      "*": switch
      --cwd: cwd
      -F|--filter --env-file -r|--preload -c|--config: value
      -e|--eval -p|--print: code=javascript class=inline
    operands: value+class=task...
    commands:
      run: {class: task, operands: command+known}
      test: run
      build: build
      why: read_only
      outdated audit info: query
      ci: restore
      install|i: {class: resolve, flags: {--frozen-lockfile: class=restore, -g|--global: class=install}, operands: value+class=install...}
      add|a remove|rm update upgrade link unlink create|c: install
      init: local
      x: {like: npx}
      exec: {class: wrapper, operands: shell...}
      pm: {commands: {ls bin hash untrusted: read_only, pack: build, trust: install, cache: system}}
      publish: publish
      repl: {class: run, stdin: javascript}
  deno:
    class: read_only
    style: exact
    flags: {"*": switch, -c|--config: value}
    commands:
      info doc types help: read_only
      check lint fmt test bench coverage compile bundle: build
      run serve: {class: run, style: ordered, operands: script}
      task: task
      eval: {class: inline, operands: code=javascript value...}
      cache: restore
      install|i: {class: resolve, flags: {--frozen: class=restore}, operands: value+class=install...}
      add remove uninstall upgrade update x: install
      outdated: {class: query, flags: {-u|--update: class=install}}
      init: local
      publish deploy: publish
  corepack: {class: read_only, flags: {"*": switch}, commands: {"*": install}}

  # Python
  pip:
    class: read_only
    flags: {"*": switch, --python --cache-dir: value}
    commands:
      list show freeze check inspect debug help hash: read_only
      index search: query
      install:
        class: resolve
        flags:
          -r|--requirement -c|--constraint: read
          -e|--editable: value
          -t|--target --prefix --root: write
          -i|--index-url --extra-index-url -f|--find-links: value class=install
        operands: value+class=install...
      uninstall download wheel: install
      config: {commands: {list get debug: read_only, set unset edit: system}}
      cache: {commands: {dir info list: read_only, purge remove: system}}
  pip-compile: build
  pip-sync: resolve
  pipdeptree: read_only
  ensurepip easy_install: install
  virtualenv venv: {class: local, flags: {"*": switch, -p|--python --prompt: value, --clear: operands=delete+recursive}, operands: write...}
  pipx: {class: read_only, flags: {"*": switch}, commands: {list environment: read_only, "*": install}}
  uvx: {class: install, style: ordered, flags: {"*": switch, --from --with -p|--python: value}, operands: command}
  uv:
    class: read_only
    style: exact
    flags: {"*": switch, --directory: cwd, --project -p|--python --package --extra --group --cache-dir: value}
    commands:
      tree help version export: read_only
      run:
        class: wrapper
        style: ordered
        flags:
          --with|-w --with-requirements --index --index-url: value class=install
          --env-file --only-group --no-group --with-editable: value
        operands: command
      sync: {class: resolve, flags: {--frozen --locked --check: class=restore, -U|--upgrade: class=install}}
      lock: {class: build, flags: {-U|--upgrade: class=install, -P|--upgrade-package: value class=install}}
      build format: build
      init: local
      venv: {class: local, operands: write}
      add remove self: install
      pip: {like: pip, commands: {tree: read_only, compile: build, sync: resolve}}
      tool: {commands: {list dir: read_only, "*": install}}
      python: {commands: {list find dir: read_only, pin: local, "*": install}}
      cache: {commands: {dir size: read_only, clean prune: system}}
      auth: {commands: {token: secret, "*": system}}
      publish: publish
  poetry pdm pipenv rye pixi hatch flit:
    class: read_only
    style: exact
    flags: {"*": switch, -C|--directory: cwd}
    commands:
      show list graph info about check tree export requirements verify help: read_only
      search outdated: query
      run: {class: task, style: ordered, flags: {-e|--environment: value}, operands: command+known}
      build lock test fmt lint: build
      init new version: local
      sync: restore
      install: {class: resolve, flags: {--frozen --locked --frozen-lockfile --deploy: class=restore}, operands: value+class=install...}
      add remove uninstall update upgrade self global: install
      env: {commands: {info list show find activate: read_only, use create: local, remove prune: discard}}
      publish upload: publish
  poetry:
    commands:
      # Poetry refuses to install when the lock file is behind the manifest.
      install: {class: restore}
  twine: {class: read_only, flags: {"*": switch}, commands: {check: build, upload register: publish}}
  conda|mamba|micromamba:
    class: read_only
    flags: {"*": switch, -n|--name -p|--prefix: value}
    commands:
      list info compare doctor: read_only
      search: query
      activate deactivate: local
      shell.*: read_only
      run: {class: wrapper, style: ordered, flags: {--cwd: cwd}, operands: command}
      install create update upgrade remove uninstall: install
      env: {commands: {list export: read_only, create update: install, remove: discard}}
      clean init config: system

  # Go
  go:
    class: read_only
    style: single exact
    flags: {"*": switch, -C: cwd}
    commands:
      version help doc list: read_only
      env: {class: read_only, flags: {-w -u: class=system}}
      build test vet generate fmt fix:
        class: build
        unknown: ok
        flags:
          -o -coverprofile -cpuprofile -memprofile -trace: write
          -run -skip -bench -fuzz -tags -ldflags -gcflags -count -timeout: value
          -exec -toolexec -vettool: value opaque
      run: {class: run, unknown: ok, style: ordered, flags: {-tags -ldflags -gcflags: value, -exec -toolexec: value opaque}}
      tool: {class: build, style: ordered, operands: command+known}
      clean: {class: build, flags: {-modcache: class=system}}
      mod: {commands: {graph why verify: read_only, init edit: local, download tidy vendor: restore}}
      work: local
      get install: install

  # Rust
  cargo|cross:
    class: read_only
    style: exact
    flags: {"*": switch, -C: cwd, --config: value opaque, -Z --color --manifest-path: value, --target-dir: write}
    commands:
      version help tree metadata locate-project pkgid verify-project read-manifest: read_only
      search info outdated audit: query
      build|b check|c test|t bench doc|d clippy fmt fix clean rustc rustdoc package nextest llvm-cov tarpaulin miri: build
      expand deny machete udeps hack insta fuzz mutants semver-checks bloat flamegraph generate-lockfile: build
      run|r: run
      xtask make tauri leptos: task
      fetch vendor: restore
      init: local
      new: {class: local, flags: {--name --edition --vcs: value}, operands: write}
      install: {class: install, flags: {--list: class=read_only}}
      update: {class: install, flags: {-n|--dry-run: class=query}}
      add remove|rm upgrade uninstall binstall: install
      publish: {class: publish, flags: {-n|--dry-run: class=build}}
      release yank owner: publish
      login logout: system
      +*: {like: cargo}
  rustup:
    class: read_only
    flags: {"*": switch}
    commands:
      show which doc help: read_only
      check: query
      run: {class: wrapper, style: ordered, operands: value command}
      toolchain target component override: {commands: {list: read_only, "*": install}}
      install update default self: install

  # Ruby, PHP
  bundle|bundler:
    class: resolve
    flags: {"*": switch, --frozen --deployment --local: class=restore, -v|--version: class=read_only}
    commands:
      list show info check platform version help: read_only
      outdated audit: query
      exec|e: {class: wrapper, style: ordered, operands: command}
      install: {class: resolve}
      lock binstubs init: local
      add remove update: install
  gem:
    class: read_only
    flags: {"*": switch}
    commands:
      list contents which environment|env specification dependency help: read_only
      search info outdated: query
      build: build
      install|i uninstall update cleanup pristine fetch exec: install
      push owner: publish
      yank: teardown
  composer:
    class: read_only
    flags: {"*": switch, -d|--working-dir: cwd}
    operands: value+class=task...
    commands:
      show|info why|depends why-not licenses validate status list help check-platform-reqs: read_only
      outdated audit search diagnose: query
      dump-autoload|dumpautoload: build
      run-script|run: task
      exec: {class: wrapper, style: ordered, operands: command}
      install|i: restore
      require|r remove|rm update|u|upgrade reinstall create-project global self-update|selfupdate: install
      config: system

  # .NET
  dotnet:
    class: read_only
    style: exact
    flags: {"*": switch, -o|--output: write}
    operands: value+class=run...
    commands:
      help: read_only
      list: query
      build test clean format pack msbuild vstest csharpier build-server: build
      publish: build
      run watch: run
      restore: restore
      new: {class: local, operands: value..., commands: {install uninstall update: install}}
      sln|solution reference: local
      add remove: {class: install, operands: value...}
      package workload: {commands: {list search: query, "*": install}}
      tool: {commands: {list: read_only, restore: restore, run: task, "*": install}}
      nuget: {commands: {list locals: read_only, push: publish, delete: teardown, "*": system}}
      user-secrets: {commands: {list: secret, "*": system}}
      dev-certs: system
      ef:
        commands:
          migrations: {commands: {list script has-pending-model-changes add bundle: build, remove: database}}
          dbcontext: build
          database: {commands: {update: database, drop: teardown}}
  nuget: {class: read_only, commands: {restore: restore, pack: build, install update: install, push: publish, delete: teardown}}

  # Swift, Dart
  swift:
    class: read_only
    flags: {"*": switch, --package-path: cwd}
    commands:
      build test format: build
      run: run
      package:
        commands:
          describe show-dependencies dump-package: read_only
          init clean reset: local
          resolve: restore
          update add-dependency: install
  pod carthage:
    class: read_only
    flags: {"*": switch}
    commands: {outdated search: query, lib spec build: build, install bootstrap: resolve, update: install, trunk: publish}
  dart flutter:
    class: read_only
    flags: {"*": switch}
    commands:
      doctor devices info help: read_only
      analyze test format fix build compile doc clean gen-l10n drive: build
      run: run
      create: local
      upgrade channel install: install
      pub:
        commands:
          deps: read_only
          outdated: query
          get: restore
          run: run
          add remove upgrade downgrade global: install
          publish: {class: publish, flags: {-n|--dry-run: class=build}}

  # Elixir, Haskell, OCaml, C++, Lua, Perl
  mix:
    class: task
    flags: {"*": switch, -e|--eval: value opaque}
    operands: value...
    commands:
      deps.get: restore
      deps.update archive.install escript.install local.hex local.rebar: install
      release: build
      ecto.migrate ecto.rollback: database
  cabal stack:
    class: read_only
    flags: {"*": switch}
    commands:
      path list info ls: read_only
      build test bench haddock clean check sdist configure freeze: build
      run: run
      exec: {class: wrapper, style: ordered, operands: command}
      update: query
      install setup upgrade: install
      upload: publish
  opam:
    class: read_only
    flags: {"*": switch}
    commands:
      list show env var: read_only
      exec: {class: wrapper, style: ordered, operands: command}
      install remove upgrade update pin init switch: install
      publish: publish
  conan vcpkg luarocks nimble shards dub ghcup:
    class: read_only
    flags: {"*": switch}
    commands:
      list show inspect version: read_only
      search: query
      build test: build
      run: run
      install remove upgrade update add: install
      upload publish: publish
  cpan cpanm: install

  # Versions of tools
  mise|rtx:
    class: read_only
    style: exact
    flags: {"*": switch, -C|--cd: cwd, -E|--env -j|--jobs: value}
    operands: value+class=task...
    commands:
      ls|list current which where doctor|dr version help bin-paths activate: read_only
      ls-remote outdated latest registry search: query
      run|r watch|w: task
      tasks|t: {class: read_only, commands: {ls info deps: read_only, run: task}}
      exec|x: {class: wrapper, operands: value+class=install..., rest: command}
      fmt reshim: local
      install|i use|u uninstall upgrade|up prune plugins|p self-update: install
      trust settings set unset implode cache config: system
      env|e: secret
  asdf nvm fnm volta pyenv rbenv nodenv goenv jenv rvm sdk tfenv:
    class: read_only
    flags: {"*": switch}
    commands:
      ls|list current which where version versions root prefix env init help: read_only
      ls-remote list-remote: query
      use local shell rehash reshim: local
      exec: {class: wrapper, style: ordered, operands: command}
      install uninstall update upgrade plugin pin: install
      global default alias: system
  direnv: {class: read_only, commands: {status version: read_only, exec: {class: wrapper, operands: value command}, allow deny: system}}
  nix:
    class: read_only
    flags: {"*": switch}
    commands:
      search path-info why-depends log: query
      build eval fmt: build
      develop: {class: run, flags: {-c|--command: command}}
      flake: {commands: {show metadata: query, check: build, init: local, update lock: install}}
      run shell profile: install
      copy: publish
  nix-build: build
  nix-env nix-shell nix-channel: install
  nix-collect-garbage nixos-rebuild darwin-rebuild home-manager: system

  # The system's packages
  apt apt-get aptitude dnf yum microdnf zypper apk port pkg snap flatpak choco winget scoop:
    class: read_only
    flags: {"*": switch, -o|--option: value opaque}
    commands:
      list show info search policy depends rdepends provides repolist check-update version help: read_only
      "*": install
  apt-cache dpkg-query apt-config: read_only
  apt-mark: {commands: {show*: read_only, "*": system}}
  add-apt-repository|apt-add-repository apt-key dpkg-reconfigure: system
  dpkg:
    class: install
    flags:
      "*": switch
      -l|--list -L|--listfiles -s|--status -S|--search -c|--contents -I|--info: class=read_only
      --get-selections --print-architecture --version: class=read_only
      -i|--install -r|--remove -P|--purge --configure --unpack: class=install
  rpm: {class: install, flags: {"*": switch, -q|--query --version: class=read_only, --pipe --eval|-E: value opaque}}
  pacman|yay|paru: {class: install, flags: {"*": switch, -Q|--query -V|--version: class=read_only}}
  brew:
    class: read_only
    flags: {"*": switch}
    operands: value+opaque...
    commands:
      list|ls deps uses leaves config doctor shellenv help: read_only
      info search outdated desc: query
      install reinstall uninstall|remove|rm upgrade update tap untap link unlink bundle cleanup autoremove pin: install
      services: {class: read_only, commands: {list info: read_only, "*": system}}

# Compilers, build systems, test runners, linters and formatters, by ecosystem.
# Tools that also manage dependencies (npm, cargo, uv) are in packages.yaml.
version: 1
programs:
  # Task runners and build systems
  make|gmake:
    class: task
    unknown: ok
    flags:
      "*": switch
      -C|--directory: cwd
      -f|--file|--makefile: read
      -I|--include-dir -o|--old-file -W|--what-if: value
      -E|--eval: value opaque
      -n|--dry-run|--just-print: class=build
      -p|--print-data-base: class=sensitive # It prints the environment.
      -v|--version -h|--help: dry
  just:
    class: task
    flags:
      "*": switch
      -d|--working-directory: cwd
      -f|--justfile: read
      -c|--command --shell: value opaque
      -l|--list --summary -s|--show -n|--dry-run --version: class=build
  task|go-task: {class: task, flags: {"*": switch, -d|--dir: cwd, -t|--taskfile: value, -l|--list -a|--list-all --dry: class=build}}
  rake: {class: task, flags: {"*": switch, -e|--execute -p|--execute-print -E|--execute-continue: code=ruby}}
  mage invoke|inv nox tox doit poe grunt gulp moon lage wireit run-s run-p npm-run-all scons xmake earthly: task
  ninja|samu: {class: task, flags: {"*": switch, -C: cwd, -f -j -k -l: value}}
  turbo nx lerna rush:
    class: task
    flags: {"*": switch}
    operands: value...
    commands:
      add migrate install update: install
      exec: {class: task, operands: value..., rest: command}
  lerna: {commands: {version: publish}} # It pushes the tag.
  cmake:
    class: build
    style: exact
    flags:
      "*": switch
      -B: write
      -S -G -D --build --preset --config -t|--target: value
      -E -P: opaque
      --install: value class=system
  meson:
    class: build
    flags: {"*": switch, -C: cwd}
    commands: {setup compile test configure introspect format dist: build, install: system, wrap subprojects: install}
  cpack autoconf automake autoreconf aclocal autoheader libtoolize qmake premake5 gn: build
  ctest: {class: build, style: exact, flags: {"*": switch, --test-command: command}}
  ccache sccache: {class: build, style: ordered, flags: {"*": switch}, operands: command+known}
  bear: {class: build, flags: {"*": switch}, rest: command}
  pkg-config|pkgconf llvm-config python-config: read_only
  bazel|bazelisk buck2|buck pants please|plz:
    class: read_only
    flags: {"*": switch}
    commands:
      version help info: read_only
      build test coverage query cquery aquery uquery targets clean fmt lint check fix package shutdown mod: build
      fetch sync: restore
      run: task
      publish: publish
  pre-commit|prek:
    class: read_only
    flags: {"*": switch}
    commands: {run validate-config validate-manifest: build, install: local, autoupdate try-repo: install}
  lefthook: {class: read_only, flags: {"*": switch}, commands: {run validate dump: build, install: local}}
  lint-staged commitlint: build
  husky: {class: build, operands: value..., commands: {uninstall: system}}

  # C, C++, Fortran, assembly
  cc gcc c++ g++ clang clang++ gfortran flang tcc nvcc mpicc mpicxx|mpic++ mpif90|mpifort emcc em++ musl-gcc cpp:
    class: build
    unknown: ok
    style: single exact
    flags: {"*": switch, -o -MF: write, -I -L -D -x -isystem: value, -include: read, -wrapper: value opaque}
    operands: read...
  as nasm yasm ld ld.lld lld llc opt flex lex bison yacc cobc ghdl iverilog verilator:
    class: build
    style: single exact
    flags: {"*": switch, -o: write}
    operands: read...
  strip ranlib: {class: build, flags: {"*": switch, -o: write}, operands: write...}
  ar: {class: build, flags: {"*": switch}, operands: value write read...}
  clang-format:
    class: build
    style: single exact
    flags: {"*": switch, -i: operands=read+write}
    operands: read...
  clang-tidy run-clang-tidy cppcheck cpplint include-what-you-use gcov lcov gcovr genhtml gprof llvm-cov llvm-profdata doxygen: build
  objcopy: {class: build, flags: {"*": switch, -O -I -j -R: value}, operands: read write}
  msgfmt xgettext goyacc antlr4: {class: build, style: single exact, flags: {"*": switch, -o: write}, operands: read...}
  # The build pack reads the commands that a debugger is given.
  gdb:
    class: run
    style: single exact
    flags: {-ex|--ex|--eval-command: value, -batch|--batch -q|-quiet|--quiet -nx|--nx --args: switch}
    operands: command
  lldb: {class: run, style: exact, flags: {-o|--one-line -k: value, -b|--batch: switch}, operands: command}
  patchelf: {class: read_only, flags: {--print-rpath --print-interpreter --print-needed --print-soname: switch}}
  ctags cscope gtags: {class: local, flags: {"*": switch, -f -o: write}}
  perf:
    commands:
      list report annotate script diff: read_only
      stat record: {class: wrapper, style: ordered, flags: {-g -d: switch, -e|--event -F -r: value, -o: write}, operands: command}
  mpirun|mpiexec:
    class: wrapper
    style: single exact ordered
    flags: {-n|-np: value, --allow-run-as-root --oversubscribe: switch}
    operands: command

  # Go
  gofmt goimports gofumpt golines:
    class: build
    unknown: ok
    style: single exact
    flags: {"*": switch, -r -local: value, -w: operands=read+write}
    operands: read...
  golangci-lint staticcheck govulncheck gosec revive errcheck golint gopls gocyclo gocognit dupl nilaway ineffassign deadcode gci gotestsum ginkgo benchstat: build
  go-licenses mockgen mockery stringer wire swag templ oapi-codegen controller-gen gqlgen: build
  air: run
  dlv: {class: read_only, flags: {"*": switch}, commands: {debug test exec trace: run, attach: process}}
  sqlc: {class: read_only, flags: {"*": switch}, commands: {generate compile vet diff version init: build, push: publish}}
  goreleaser:
    class: publish
    flags: {"*": switch, --snapshot: class=build, -v|--version: dry}
    commands: {check build healthcheck init jsonschema: build, release publish continue announce: {class: publish}}

  # Rust
  rustc rustdoc: {class: build, flags: {"*": switch, -o --out-dir: write}}
  rustfmt: {class: build, unknown: ok, flags: {"*": switch, --edition --config --emit: value, --check: operands=read}, operands: read+write...}
  cargo-clippy cargo-nextest rust-analyzer bindgen cbindgen bacon: build
  wasm-pack maturin trunk mdbook:
    class: read_only
    flags: {"*": switch}
    commands: {build test develop check clean sdist: build, serve watch: run, publish upload: publish}

  # Python
  pytest|py.test: {class: build, unknown: ok, flags: {"*": switch, -k -m -p -c -o -n -W: value, --basetemp: delete recursive, --junitxml: write}}
  unittest doctest nose2 nosetests behave robot trial py_compile compileall: build
  mypy dmypy pyright basedpyright pyre pytype ty pyrefly flake8 pylint pyflakes pycodestyle pydocstyle pyreverse bandit vulture radon: build
  black isort autoflake autopep8 yapf pyupgrade docformatter:
    class: build
    unknown: ok
    flags: {"*": switch, -l|--line-length --profile --config: value, --check --check-only --diff: operands=read}
    operands: read+write...
  ruff:
    class: build
    flags: {"*": switch, --config --select --ignore: value}
    commands:
      check: {class: build, unknown: ok, flags: {--fix: operands=read+write}, operands: read...}
      format: {class: build, unknown: ok, flags: {--check --diff: operands=read}, operands: read+write...}
      rule config linter version clean analyze: build
  coverage:
    class: build
    flags: {"*": switch}
    operands: value...
    commands:
      run: {class: run, style: ordered, flags: {-m: command known, --source --rcfile --include --omit --data-file: value}, operands: script value...}
  cython cythonize pyinstaller nuitka sphinx-build sphinx-apidoc sphinx-quickstart pdoc nbqa jupytext: build
  uvicorn gunicorn hypercorn daphne streamlit gradio papermill: run
  flask fastapi django-admin celery scrapy: task
  jupyter:
    class: read_only
    flags: {"*": switch}
    commands: {nbconvert execute: build, lab notebook server: run, kernelspec: {commands: {list: read_only}}}
  mkdocs: {class: read_only, flags: {"*": switch}, commands: {build new: build, serve: run, gh-deploy: publish}}

  # JavaScript and TypeScript
  tsc tsgo vue-tsc svelte-check: {class: build, style: exact, unknown: ok, flags: {"*": switch, --outDir --outFile: write}}
  jest vitest: {class: build, style: exact, flags: {"*": switch, --outputFile --coverageDirectory: write}}
  c8 nyc: {class: build, style: ordered, flags: {"*": switch, -r|--reporter: value}, operands: command+known}
  mocha ava tap jasmine karma uvu stryker cucumber-js: build
  eslint oxlint stylelint:
    class: build
    style: exact
    flags: {"*": switch, -c|--config --ext --rule -f|--format: value, -o|--output-file: write, --fix: operands=read+write}
    operands: read...
  tslint standard xo knip depcheck madge dependency-cruiser|depcruise publint attw size-limit flow: build
  prettier oxfmt:
    class: build
    unknown: ok
    flags: {"*": switch, --config --ignore-path --parser: value, -w|--write: operands=read+write}
    operands: read...
  dprint webpack webpack-cli rollup rolldown esbuild swc babel tsup tsdown parcel rspack rsbuild terser typedoc: build
  expo-doctor jscpd api-extractor license-checker syncpack ts-prune type-coverage: build
  biome:
    class: build
    flags: {"*": switch, --config-path --reporter --max-diagnostics: value}
    operands: value...
    commands:
      check format lint: {flags: {--write|--fix --apply: operands=read+write}, operands: read...}
  esbuild: {style: exact, flags: {--outfile --outdir: write}}
  webpack webpack-cli: {style: exact, flags: {-o|--output-path: write}}
  sass lessc postcss tailwindcss graphql-codegen openapi-typescript orval: build
  vite next svelte-kit remix react-router react-scripts vue-cli-service gatsby docusaurus vitepress eleventy: task
  vite: {flags: {--outDir: write}}
  react-native electron electron-forge electron-builder: task
  ng nest nuxt|nuxi astro storybook expo tauri cap:
    class: task
    flags: {"*": switch}
    operands: value...
    commands: {add install update upgrade new: install}
  tsx ts-node vite-node babel-node esno nodemon:
    class: run
    style: ordered exact
    flags:
      -e|--eval -p|--print: code=javascript class=inline
      -r|--require -P|--project --tsconfig --import -O|--compiler-options --env-file --watch-path: value
      -T|--transpile-only --esm --files --test --no-cache --no-warnings: switch
      -v|--version: dry
    operands: script
    commands:
      watch: {class: run, operands: script}
  nodemon: {flags: {-x|--exec: shell}}
  playwright:
    class: read_only
    flags: {"*": switch}
    commands: {test show-report show-trace merge-reports: build, install install-deps: install, open codegen screenshot pdf: network}
  cypress: {class: read_only, flags: {"*": switch}, commands: {run open verify info version: build, install: install}}
  concurrently: {class: wrapper, flags: {-k|--kill-others -r|--raw: switch, -n|--names -c|--prefix-colors: value}, operands: shell shell shell shell}
  rimraf: {class: effects, flags: {-g|--glob -v|--verbose: switch}, operands: delete+recursive...}
  changeset:
    class: local
    flags: {"*": switch}
    commands: {add status version init pre: local, publish tag: publish}
  semantic-release release-it np release-please vsce ovsx: publish

  # JVM
  mvn|mvnw|mvnd:
    class: task
    style: single exact
    flags: {"*": switch, -pl|--projects -f|--file -s|--settings -P -T -rf: value}
  gradle|gradlew: {class: task, flags: {"*": switch, -p|--project-dir: cwd, --tests -x|--exclude-task -D -P: value}}
  ant sbt mill lein: task
  clojure|clj bb scala-cli: {class: task, style: exact, flags: {"*": switch, -e|--eval: code=other, -A -M -T -X: optional}}
  javac kotlinc scalac groovyc javadoc: {class: build, style: single exact, flags: {"*": switch, -d: write}}
  java:
    class: run
    style: single exact ordered
    unknown: ok
    flags: {"*": switch, -jar: script first, -cp|-classpath|--class-path -p|--module-path --add-opens --add-modules: value}
  kotlin scala: {class: run, style: single exact, flags: {"*": switch, -e|-expression: code=other}}
  javap jdeps jps jstack jstat: read_only
  ktlint detekt ktfmt google-java-format checkstyle pmd spotbugs scalafmt scalafix clj-kondo cljfmt: build

  # .NET
  msbuild csc mcs fantomas csharpier: build

  # Ruby
  rspec cucumber rubocop standardrb brakeman reek erb_lint|erblint srb steep yard rdoc: build
  rubocop standardrb: {style: exact, flags: {-c|--config -f|--format --only --except: value, -a -A --autocorrect --autocorrect-all --fix: operands=read+write}, operands: read...}
  puma rackup sidekiq: run
  jekyll: task
  rails:
    class: task
    flags: {"*": switch}
    operands: value...
    commands:
      runner|r console|c dbconsole|db: database
      destroy|d: discard
      credentials:show credentials:edit secrets:show: secret
  fastlane kamal: publish

  # PHP
  phpunit pest paratest behat codecept phpspec phpstan psalm phpcs phpcbf php-cs-fixer pint rector phpmd infection: build
  artisan symfony: task

  # Swift and Apple platforms
  swiftc swiftlint swiftformat swift-format xcodegen xcpretty xcbeautify: build
  xcodebuild:
    class: task
    style: single exact
    flags: {"*": switch, -configuration -scheme -target -project -workspace -destination -sdk: value}
  xcrun:
    class: wrapper
    style: single exact ordered
    flags: {-sdk|--sdk --toolchain: value, -f|--find --show-sdk-path --show-sdk-version: dry}
    operands: command
  simctl: {commands: {list: read_only, boot shutdown install launch terminate io: run, erase delete: discard}}
  adb:
    flags: {-s: value}
    commands: {devices logcat version: read_only, install uninstall push pull shell reboot: remote_write}

  # Other languages
  ghc ghcid hlint ormolu fourmolu stylish-haskell ocamlfind ocamlopt ocamlc ocamlformat erlc elixirc dialyzer: build
  runghc|runhaskell ocaml gnuplot: {class: run, style: ordered, flags: {"*": switch}, operands: script}
  iex: {class: task, style: exact, flags: {"*": switch, -e|--eval: code=other}}
  ghc: {style: single exact, flags: {"*": switch, -e: code=other}}
  wasm-opt wasm-bindgen wasm-tools wat2wasm wasm2wat: build
  wasmtime wasmer: run
  dune rebar3 lake gleam elm spago v odin: task
  nim crystal dmd ldc2 gnatmake fpc coqc lean agda idris2 luac luacheck stylua selene busted prove perlcritic perltidy: build
  zig: {class: read_only, flags: {"*": switch}, commands: {version env targets: read_only, fetch: install, run: run, "*": build}}
  forge:
    class: read_only
    flags: {"*": switch}
    commands:
      build test fmt coverage snapshot inspect clean doc lint: build
      script: {class: run, flags: {--broadcast --resume: class=publish}}
      create: publish
      install update remove: install
  hardhat: {class: task, flags: {"*": switch, --network: value class=publish}}
  solc slither solhint: build
  pio|platformio:
    class: read_only
    flags: {"*": switch}
    commands: {check: build, run: {class: build, flags: {-t|--target: value opaque}}, pkg lib platform: install}

  # Schemas, configuration, shell and prose
  protoc flatc thrift capnp: build
  buf:
    class: read_only
    flags: {"*": switch}
    commands: {build lint format breaking generate ls-files export convert: build, dep mod: install, push: publish, curl: network}
  opa: {class: read_only, flags: {"*": switch}, commands: {check test fmt eval build parse inspect bench version deps: build, run: run}}
  regal conftest cue jsonnet jsonnetfmt dhall taplo yamllint yamlfmt jsonlint actionlint zizmor hadolint spectral: build
  redocly: {class: task, flags: {"*": switch}}
  shellcheck bats shellspec checkbashisms sqlfluff editorconfig-checker nixfmt alejandra statix buildifier treefmt: build
  shfmt: {class: build, style: single exact, flags: {"*": switch, -i -ln: value, -w|--write: operands=read+write}, operands: read...}
  markdownlint markdownlint-cli markdownlint-cli2 mdformat vale codespell typos cspell: build
  pdflatex xelatex lualatex latex latexmk bibtex biber tectonic typst asciidoctor plantuml mmdc: build
  dot: {class: build, flags: {"*": switch, -T: value, -o: write}, operands: read...}
  pandoc: {class: build, flags: {"*": switch, -o|--output: write, -f|--from -t|--to: value}, operands: read...}
  hugo zola quarto: task
  ast-grep:
    class: effects
    flags: {"*": switch, -p|--pattern -r|--rewrite -l|--lang -c|--config: value, -U|--update-all: operands=read+write}
    operands: read...
  m4: {class: build, flags: {-D -I: value}, operands: read...}
  semgrep trivy grype syft osv-scanner pip-audit: build

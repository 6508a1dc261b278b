# Interpreters. Code on the line is scanned, and gives the class inline; a script gives the class run.
version: 1
programs:
  python|pypy|py:
    class: run
    style: ordered exact
    stdin: python
    flags:
      -c: code=python first
      -m: command known class=wrapper
      -u -B -E -I -O -P -q -s -S -v -b -d -i -x: switch
      -W -X: value
      -V|--version -h|--help: class=read_only
    operands: script value...
  # Modules of Python's own, as `python -m` runs them.
  json.tool: {class: effects, flags: {"*": switch, --indent: value}, operands: read write}
  py_compile compileall: build
  http.server|SimpleHTTPServer: network
  smtpd ftplib telnetlib webbrowser: network
  timeit runpy: {class: run, operands: value+opaque...}
  cProfile profile: {class: run, flags: {-o: write, -s: value, -m: command known}, operands: script value...}
  zipfile tarfile: {class: effects, operands: value+opaque...}
  node|nodejs:
    class: run
    style: ordered exact
    stdin: javascript
    flags:
      -e|--eval|-pe -p|--print: code=javascript first
      -r|--require --import --loader|--experimental-loader --env-file: value
      -C|--conditions --input-type --test-name-pattern --test-reporter --test-concurrency --test-timeout --title: value
      --max-old-space-size --stack-size --stack-trace-limit --unhandled-rejections --disable-warning --inspect --inspect-brk: optional
      --no-warnings --no-deprecation --trace-warnings --trace-deprecation --trace-uncaught --enable-source-maps --expose-gc --watch: switch
      --experimental-vm-modules --experimental-strip-types --experimental-transform-types --experimental-test-coverage --test-only: switch
      --test: class=build first
      --run: value class=build first
      -c|--check: dry
      -v|--version -h|--help: class=read_only
    operands: script value...
  ruby|jruby:
    class: run
    style: ordered exact
    stdin: ruby
    flags:
      -e: code=ruby first
      -n -p: operands=read
      -i: optional operands=read+write
      -a -l -w -v: switch
      -W -F -0: optional
      -I -r -E: value
      -C: cwd
      -S: command
      -c: dry
      --version: class=read_only
    operands: script value...
  perl:
    class: run
    style: ordered exact
    stdin: perl
    flags:
      -e|-E: code=perl first
      -M|-m: code=perl
      -n -p -a: operands=read
      -i: optional operands=read+write
      -l -w -W -T -t -s -0 -7 -g: switch
      -F -C: optional
      -I: value
      -v|--version -V: class=read_only
    operands: script value...
  php:
    class: run
    style: ordered exact
    stdin: php
    flags:
      -r: code=php first
      -f: script first
      -S: value class=build
      -t: value
      -d -c: value opaque
      -n -q: switch
      -l: dry
      -v|--version -m|--modules --ini: class=read_only
    operands: script value...
  lua luajit julia Rscript tclsh expect groovy guile racket elixir:
    class: run
    style: ordered exact
    stdin: other
    flags: {-e|--eval -c: code=other first, --vanilla --project: switch, -v|--version: class=read_only}
    operands: script value...
  R:
    class: run
    stdin: other
    flags: {-e: code=other, -f|--file: script, -q|--quiet --vanilla --slave --no-save: switch}
    operands: value+opaque...
    commands:
      CMD: {flags: {"*": switch}, commands: {check build: build, INSTALL REMOVE: install}}
  sbcl: {class: run, style: ordered exact, stdin: other, flags: {--script: script first}, operands: script value...}
  osascript: {class: system, flags: {-e: code=other, -l: value}}

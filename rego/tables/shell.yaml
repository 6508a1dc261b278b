# Shells, their built-in commands, and programs that run other programs.
version: 1
programs:
  sh bash dash ash ksh mksh zsh:
    class: run
    style: ordered exact
    stdin: shell
    flags:
      -c -s -l|--login -i -e -u -x -v|--verbose -f -a -b -h -m -p -r -B -C -E -H -P -T: switch
      --norc --noprofile --posix --no-rcs --noediting: switch
      -n: dry
      -o -O: value
      --rcfile|--init-file: read opaque
    operands: script value...
  # Their syntax is not POSIX, so what they run is judged but never fully understood.
  fish csh tcsh nu xonsh:
    class: run
    style: ordered
    stdin: other
    flags: {-c|--command: shell opaque first, -l|--login -i -f: switch}
    operands: script value...
  pwsh powershell:
    class: run
    style: ordered single
    stdin: other
    flags: {-c|-Command|-command -e|-EncodedCommand: code=other first, -File|-f: script first, -NoProfile -NonInteractive: switch}
    operands: script value...
  source|.: {class: run, style: ordered, stdin: shell, operands: script value...}
  eval: {class: wrapper, style: ordered}
  trap: {class: wrapper, style: ordered, flags: {-l -p: switch}}

  ": true false echo pwd exit return break continue shift sleep usleep type which whereis whence dirs jobs times help": read_only
  test|[: read_only
  clear reset tput logout caller disown fg bg shopt setopt unsetopt unalias ulimit umask yes getopt: read_only
  cd pushd popd: {class: read_only, style: ordered, flags: {-L -P -e -n -q: switch}}
  set: {class: read_only, style: ordered, flags: {"*": switch, -o: value}}
  export local declare typeset readonly: {class: read_only, style: ordered, flags: {"*": switch}}
  unset getopts: read_only
  printf: {class: read_only, style: ordered, flags: {-v: env, "*": switch}}
  wait: {class: read_only, flags: {-p: env, "*": switch}}
  read: {class: read_only, flags: {-a: env, -d -i -n -N -p -t -u: value, -r -s -e: switch}}
  mapfile|readarray: {class: read_only, flags: {-d -n -O -s -u -c: value, -t: switch, -C: shell opaque}}
  alias: {class: read_only, flags: {-p: switch}, operands: value+opaque...}
  hash: {class: read_only, flags: {-r -l -t -d: switch}}
  history: {class: read_only, flags: {-c -d -w: class=discard}}
  deactivate: local

  command: {class: wrapper, flags: {-p: switch, -v -V: class=read_only}, operands: command}
  builtin: {class: wrapper, operands: command}
  exec: {class: wrapper, flags: {-c -l: switch, -a: value}, operands: command}
  env:
    class: read_only
    flags:
      -i|--ignore-environment -0|--null -v|--debug: switch
      -u|--unset: value
      -C|--chdir: cwd
      -P: value opaque
      -S|--split-string: shell opaque
    operands: env... command+class=wrapper
  nohup chronic unbuffer noglob nocorrect busybox toybox: {class: wrapper, operands: command}
  timeout|gtimeout:
    class: wrapper
    flags: {-k|--kill-after -s|--signal: value, -f|--foreground -p|--preserve-status -v|--verbose: switch}
    operands: value command
  time|gtime:
    class: wrapper
    flags: {-f|--format: value, -o|--output: write, -a|--append -p|--portability -v|--verbose -q|--quiet -l -h: switch}
    operands: command
  nice: {class: wrapper, flags: {-n|--adjustment: value}, operands: command}
  ionice: {class: wrapper, flags: {-c|--class -n|--classdata: value, -t|--ignore: switch}, operands: command}
  taskset chrt: {class: wrapper, flags: {-c|--cpu-list -a -f -r -b -i -o: switch}, operands: value command}
  stdbuf: {class: wrapper, flags: {-i|--input -o|--output -e|--error: value}, operands: command}
  setsid: {class: wrapper, flags: {-c|--ctty -f|--fork -w|--wait: switch}, operands: command}
  caffeinate: {class: wrapper, flags: {-d -i -m -s -u: switch, -t -w: value}, operands: command}
  arch: {class: read_only, flags: {-arm64 -x86_64: switch}, operands: command+class=wrapper}
  xvfb-run: {class: wrapper, flags: {-a|--auto-servernum -d: switch, -n|--server-num -s|--server-args: value}, operands: command}
  cross-env: {class: wrapper, operands: env... command}
  flock:
    class: wrapper
    flags: {-s|--shared -x|--exclusive -u|--unlock -n|--nonblock -o|--close: switch, -w|--timeout -E: value, -c|--command: shell}
    operands: value command
  watch:
    class: wrapper
    style: ordered
    flags: {-n|--interval: value, -d|--differences: optional, -t|--no-title -b|--beep -e|--errexit -g|--chgexit -c|--color -p: switch, -x|--exec: opaque}
    operands: shell...
  hyperfine:
    class: wrapper
    flags:
      -w|--warmup -r|--runs -m|--min-runs -M|--max-runs -n|--command-name -u|--time-unit --style: value
      -N -i|--ignore-failure --show-output: switch
      -p|--prepare -s|--setup -c|--cleanup: shell
      --export-json --export-csv --export-markdown: write
    operands: shell shell shell shell
  entr: {class: wrapper, flags: {-c -d -n -p -r -z: switch}, operands: command}
  strace ltrace:
    class: wrapper
    flags: {-f -c -C -t -T -r -v -y -q -x -k: switch, -e -s -P: value, -o: write, -p: value class=process}
    operands: command
  valgrind: {class: wrapper, flags: {--log-file --xml-file: write, "*": switch}, operands: command}
  script:
    class: wrapper
    flags: {-c|--command: shell, -q|--quiet -a|--append -e|--return -f|--flush: switch}
    stdin: shell
    operands: write command
  xargs|gxargs:
    class: wrapper
    flags:
      -0|--null -r|--no-run-if-empty -t|--verbose -x|--exit -p|--interactive -o|--open-tty: switch
      -n|--max-args -L -P|--max-procs -s|--max-chars -d|--delimiter -E -I|-J -R -S --process-slot-var: value
      -i|--replace -l|--max-lines -e|--eof: optional
      -a|--arg-file: read
    operands: command
  parallel:
    class: wrapper
    style: ordered exact
    flags:
      -j|--jobs -P --halt --timeout --delay --retries: value
      -k|--keep-order -0|--null -u|--ungroup --bar --eta --progress --tag --will-cite --line-buffer -v: switch
      -a|--arg-file: read
      --joblog: write

  sudo doas run0:
    class: privileged
    stdin: shell
    flags:
      -u|--user -g|--group -h|--host -p|--prompt -C|--close-from -T|--command-timeout -U|--other-user -r|--role -t|--type: value
      -D|--chdir: cwd
      -E|--preserve-env: optional
      -H|--set-home -n|--non-interactive -S|--stdin -b|--background -k|--reset-timestamp -A|--askpass -P: switch
      -i|--login -s|--shell: switch
      -l|--list -v|--validate -K: switch
    operands: env... command
  pkexec: {class: privileged, flags: {--user: value}, operands: command}
  su runuser:
    class: privileged
    stdin: shell
    flags: {-c|--command|--session-command: shell, -s|--shell -g|--group -u|--user: value, -l|--login -m|-p|--preserve-environment: switch}
    rest: command
  gosu su-exec: {class: privileged, operands: value command}
  chroot: {class: privileged, flags: {--userspec --groups: value}, operands: value command+remote}
  nsenter unshare systemd-run firejail setpriv: {class: privileged, flags: {"*": switch, -t|--target: value}, operands: command}
  sshpass: {class: network, flags: {-p -d -P: value, -f: read, -e: switch}, operands: command}
  proxychains torsocks: {class: network, flags: {-q: switch, -f: read}, operands: command}
  screen: {class: process, style: ordered, flags: {-ls|-list: class=read_only, -S -X: value, "*": switch}, operands: command}
  tmux:
    flags: {-L -S: value, -V: class=read_only}
    commands:
      ls|list-sessions list-windows list-panes has-session|has wait-for|wait: read_only
      capture-pane: {class: read_only, flags: {"*": switch, -t -S -E: value}}
      new-session|new new-window|neww split-window|splitw:
        class: process
        style: ordered
        flags: {-d -h -v -A -P: switch, -s -n -t -x -y: value, -c: cwd}
        operands: shell...
      send-keys|send: {class: process, flags: {-t: value, -l: switch}, operands: shell+opaque...}
      kill-session kill-window kill-pane kill-server: process

version: 1
tools:
  run_it: {arguments: {cmd: shell, why: cosmetic}}

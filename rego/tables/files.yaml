# Programs that list, copy, move and remove files, and archivers.
version: 1
programs:
  ls|dir|vdir exa eza lsd stat du dust df realpath readlink basename dirname pathchk lsattr getfacl namei locate mdfind mdls: read_only
  file: {class: read_only, flags: {-f|--files-from: read, -C|--compile: opaque, "*": switch}}
  tree: {class: read_only, flags: {-o: write, -L -I -P: value, "*": switch}}
  find|gfind:
    class: read_only
    flags:
      -name|-iname -path|-wholename -ipath -regex -iregex -lname -ilname -regextype -type -xtype -maxdepth -mindepth: value
      -mtime -mmin -atime -amin -ctime -cmin -Btime -newer -anewer -cnewer -newermt -newerat -newerct -used -size -perm: value
      -user -group -uid -gid -links -inum -samefile -fstype -printf: value
      -o|-or -a|-and -not -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -daystart -noleaf -true -false: switch
      -readable -writable -executable -nouser -nogroup -ignore_readdir_race: switch
      -delete: class=effects
      -fprint -fprint0 -fls: write
      -fprintf: write opaque
      -files0-from: read
      -exec -execdir -ok -okdir: command
  fd|fdfind:
    class: read_only
    flags:
      -x|--exec -X|--exec-batch: command opaque
      -e|--extension -t|--type -E|--exclude -d|--max-depth: value
      "*": switch

  rm|grm:
    class: effects
    flags:
      -r|-R|--recursive: recursive
      -f|--force -i -I -d|--dir -v|--verbose -P -x --one-file-system --preserve-root --no-preserve-root --interactive: switch
    operands: delete...
  rmdir unlink: {class: effects, flags: {"*": switch}, operands: delete...}
  trash trash-put rimraf: {class: effects, flags: {"*": switch}, operands: delete+recursive...}
  shred srm: {class: discard, flags: {-n|--iterations -s|--size: value, "*": switch}, operands: write+delete...}
  mkdir mkfifo: {class: effects, flags: {-m|--mode: value, -p|--parents -v|--verbose: switch}, operands: write...}
  touch: {class: effects, flags: {-d|--date -t -r|--reference: value, "*": switch}, operands: write...}
  truncate fallocate: {class: effects, flags: {-s|--size -r|--reference -l|--length -o: value, "*": switch}, operands: write...}
  mktemp: {class: effects, flags: {-p --suffix: value, --tmpdir: optional, -d|--directory -q|--quiet -t -u: switch}}
  cp|gcp:
    class: effects
    flags:
      -r|-R|--recursive -a|--archive: recursive
      -t|--target-directory: write into last
      -S|--suffix: value
      -T|--no-target-directory: switch
      -s|--symbolic-link -l|--link --parents: opaque
      "*": switch
    operands: read... write+into
  mv|gmv:
    class: effects
    flags:
      -t|--target-directory: write into last
      -S|--suffix: value
      -T|--no-target-directory: switch
      --exchange: opaque
      "*": switch
    operands: read+delete... write+into
  ditto: {class: effects, flags: {-v -V: switch}, operands: read+recursive... write+recursive}
  install:
    class: effects
    flags:
      -m|--mode -o|--owner -g|--group: value
      -d|--directory: last operands=write
      -t|--target-directory: write into last
      -D -v|--verbose -p -c -C -s: switch
    operands: read... write+into
  ln:
    class: effects
    flags:
      -s|--symbolic -f|--force -n|--no-dereference -h -v|--verbose -r|--relative -T|--no-target-directory: switch
      -t|--target-directory: write into last
    operands: read... write+into
  chmod:
    class: effects
    # A mode such as -x looks like a flag.
    flags: {-R|--recursive: recursive, -x -w -r -X -s -t: first, --reference: value first, -v|--verbose -c|--changes -f|--silent|--quiet -h: switch}
    operands: value write...
  chown chgrp:
    class: effects
    flags: {-R|--recursive: recursive, --reference: value first, "*": switch}
    operands: value write...
  chattr chflags setfacl: {class: system, flags: {-R|--recursive: recursive, "*": switch}, operands: value write...}
  xattr: {class: read_only, flags: {-l -p -r: switch, -d -w -c: class=system}}
  dd: effects
  tee sponge: {class: effects, flags: {"*": switch}, operands: write...}
  split csplit: {class: effects, flags: {-l|--lines -b|--bytes -n|--number -a: value, -d: switch, --filter: shell}, operands: read write}
  rename: {class: effects, flags: {-n: dry, -v -f: switch}, operands: code=perl+opaque write+delete...}
  patch:
    class: effects
    flags:
      -p|--strip -F|--fuzz: value
      -i|--input: read
      -o|--output -r|--reject-file: write
      -d|--directory: cwd
      --dry-run: dry
      -R|--reverse -N|--forward -s|--silent -u -f|--force -t|--batch -b|--backup -l -E --verbose --no-backup-if-mismatch: switch
    operands: read+write read
  apply_patch|applypatch: effects

  tar|gtar|bsdtar:
    class: effects
    style: bundled
    flags:
      -f|--file: read
      -c|--create -r|--append -u|--update: operands=read+recursive
      -x|--extract|--get -t|--list -O|--to-stdout: switch
      -C|--directory: cwd
      -z|--gzip -j|--bzip2 -J|--xz -a|--auto-compress --zstd -v|--verbose -p|--preserve-permissions -k -m -o -h|--dereference: switch
      --wildcards --no-same-owner --overwrite --exclude-vcs --numeric-owner --totals: switch
      --strip-components --exclude --owner --group --mtime --sort --format: value
      -X|--exclude-from: read
      -T|--files-from: read opaque
      --remove-files: opaque operands=read+delete+recursive
      -I|--use-compress-program --to-command: shell opaque
  unzip:
    class: effects
    flags: {-d -x -P: value, -l -t -p -v -Z -c: dry, -o -q -n -j -a -u: switch}
    operands: read value...
  zip:
    class: effects
    flags: {-r|--recurse-paths: recursive, -x|--exclude -i|--include: value, -q -j -y -u -v -X: switch, -m|--move: operands=read+delete}
    operands: write read...
  gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 pigz brotli:
    class: effects
    flags:
      -c|--stdout -l|--list -t|--test: dry
      -r|--recursive: recursive
      -d|--decompress -k|--keep -f|--force -v|--verbose -q|--quiet -n -z --best --fast: switch
      -T|--threads: value
      -o: write
    operands: read+write...
  7z|7za|7zz:
    flags: {-y -r: switch, -p -t -m: optional, -o: write recursive optional}
    commands:
      l t: {class: read_only, operands: read value...}
      a u: {class: effects, operands: write read+recursive...}
      x e: {class: effects, operands: read value...}
  zipinfo: read_only
  cpio: {flags: {-t|--list: class=read_only, -i -v --quiet: switch}}
  jar: {style: bundled, flags: {-t|--list: class=read_only, -f|--file: read, -v|--verbose: switch}}
  ar: {class: effects, style: bundled, flags: {--plugin --output: value opaque, "*": switch}, operands: write read...}

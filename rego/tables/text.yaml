# Programs that read, search and change text.
version: 1
programs:
  cat|gcat tac rev zcat|gzcat bzcat xzcat zstdcat colordiff sum cksum md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum tsort:
    {class: read_only, flags: {"*": switch}, operands: read...}
  head|ghead tail|gtail: {class: read_only, flags: {-n|--lines -c|--bytes -s|--sleep-interval --pid: value, "*": switch}, operands: read...}
  less|more|zless|zmore: {class: read_only, flags: {-o|--log-file -O: write, "*": switch}, operands: read...}
  bat|batcat: {class: read_only, flags: {-l|--language -r|--line-range -H --style --theme --color --paging: value, --pager: shell, "*": switch}, operands: read...}
  wc: {class: read_only, flags: {--files0-from: read opaque, "*": switch}, operands: read...}
  nl: {class: read_only, flags: {-b -n -s -v -w -i: value, "*": switch}, operands: read...}
  cut: {class: read_only, flags: {-d|--delimiter -f|--fields -c|--characters -b|--bytes: value, "*": switch}, operands: read...}
  paste: {class: read_only, flags: {-d|--delimiters: value, "*": switch}, operands: read...}
  column: {class: read_only, flags: {-s|--separator -c -o -N: value, "*": switch}, operands: read...}
  fold fmt pr: {class: read_only, flags: {-w|--width: value, "*": switch}, operands: read...}
  expand unexpand join: {class: read_only, flags: {-t -1 -2 -j -o -e: value, "*": switch}, operands: read...}
  comm cmp: {class: read_only, flags: {"*": switch}, operands: read...}
  od hexdump|hd: {class: read_only, flags: {-A -t -N -j -n -s -e: value, "*": switch}, operands: read...}
  strings shasum: {class: read_only, flags: {-n: value, "*": switch}, operands: read...}
  xxd: {class: read_only, flags: {-l|-len -s|-seek -c|-cols -g -o: value, -ps -plain -revert: switch, "*": switch}, operands: read write}
  base64 base32 basenc: {class: read_only, flags: {-w|--wrap -b: value, -o|--output: write, "*": switch}, operands: read...}
  sort|gsort:
    class: read_only
    flags:
      -k|--key -t|--field-separator -S|--buffer-size --parallel: value
      -o|--output -T|--temporary-directory: write
      --files0-from: read
      --compress-program: shell opaque
      "*": switch
    operands: read...
  uniq: {class: read_only, flags: {-f|--skip-fields -s|--skip-chars -w|--check-chars: value, "*": switch}, operands: read write}
  shuf: {class: read_only, flags: {-n|--head-count -i|--input-range: value, -o|--output: write, -e|--echo: operands=value, "*": switch}, operands: read...}
  iconv: {class: read_only, flags: {-f|--from-code -t|--to-code: value, -o|--output: write, "*": switch}, operands: read...}
  tr seq expr factor numfmt cal uuidgen col tty: read_only
  bc: {class: read_only, flags: {"*": switch}, operands: read...}
  dos2unix unix2dos: {class: effects, flags: {-q -k -v: switch}, operands: read+write...}
  diff sdiff diff3 difft delta:
    class: read_only
    flags:
      -r|--recursive: recursive
      -U -C -W|--width -x|--exclude -I|--ignore-matching-lines -L|--label: value
      --from-file --to-file -X|--exclude-from: read
      -o|--output: write
      --diff-program --pager: shell opaque
      "*": switch
    operands: read...
  grep|egrep|fgrep|ggrep zgrep:
    class: read_only
    flags:
      -e|--regexp: value first
      -f|--file: read first
      -r|-R|--recursive|--dereference-recursive: recursive
      -A|--after-context -B|--before-context -C|--context -m|--max-count -d|--directories -D: value
      --include --exclude --exclude-dir --label --binary-files: value
      --exclude-from: read
      -l|--files-with-matches -i|--ignore-case -v|--invert-match -n|--line-number -o|--only-matching -c|--count -q|--quiet: switch
      "*": switch
    operands: value read...
  rg ag ack:
    class: read_only
    style: exact
    flags:
      -e|--regexp: value first
      -f|--file: read first
      --files: first operands=value
      -A|--after-context -B|--before-context -C|--context -m|--max-count -M|--max-columns -j|--threads -d|--max-depth: value
      -g|--glob --iglob -t|--type -T|--type-not --type-add -r|--replace -E|--encoding --color --colors --sort --max-filesize: value
      --pre --hostname-bin --pager: shell opaque
      -l|--files-with-matches: switch
      "*": switch
    operands: value read+recursive...
  sed|gsed:
    class: effects
    flags:
      -e|--expression: code=sed first
      -f|--file: read first opaque
      -i|-I|--in-place: optional operands=read+write
      -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered -z|--null-data --posix --debug --sandbox --follow-symlinks: switch
      -l|--line-length: value
    operands: code=sed read...
  awk|gawk|mawk|nawk:
    class: effects
    style: ordered
    flags:
      -F|--field-separator -v|--assign: value
      -e|--source: code=awk first
      -f|--file: script first
      -i|--include: value opaque operands=read+write
      --posix --csv -b: switch
    operands: code=awk read...
  sd: {class: effects, flags: {-p|--preview: dry, -F|--fixed-strings -s: switch, -f|--flags -n: value}, operands: value value read+write...}
  jq|gojq|jaq:
    class: read_only
    style: exact
    flags:
      --arg --argjson: pair
      --slurpfile --rawfile: read pair
      -f|--from-file: read first
      --indent -L: value
      --args --jsonargs: switch
      "*": switch
    operands: value read...
  yq:
    class: read_only
    flags: &yq
      -i|--inplace|--in-place: class=effects operands=read+write
      -o|--output-format -p|--input-format -I|--indent: value
      -s|--split-exp: value opaque
      --from-file: read first
      "*": switch
    operands: value read...
    commands:
      eval|e eval-all|ea: {flags: *yq, operands: value read...}
  xmllint: {class: read_only, flags: {--xpath: value, --schema: read, -o|--output: write, --shell: opaque, "*": switch}, style: single, operands: read...}
  envsubst: sensitive
  cloc tokei scc: {class: read_only, flags: {--out -o|--output --report-file: write, --extract-with: shell opaque, "*": switch}}
  nm size c++filt addr2line ldd pdfinfo pdffonts: read_only
  objdump readelf otool hexyl diffstat wdiff zipgrep: {class: read_only, flags: {"*": switch}, operands: read...}
  csvlook csvcut csvstat csvgrep csvsort csvjson in2csv: {class: read_only, flags: {"*": switch}, operands: read...}
  xsv: {class: read_only, flags: {-o|--output: write, "*": switch}, commands: {stats headers count select search slice sort table frequency: {operands: read...}}}
  datamash: read_only
  pygmentize: {class: read_only, flags: {-l -f -O -P -S: value, -g: switch, -o: write}, operands: read...}
  pdftotext: {class: effects, style: single, flags: {-f -l: value, "*": switch}, operands: read write}
  man info apropos whatis tldr: {class: read_only, flags: {-P|--pager -H|--html: shell opaque, -o|--output: write, -k -f -w -a: switch}}
  openssl:
    style: single
    flags: {-in -inkey -key -CAfile -config: read, -out -keyout: write, "*": switch}
    commands:
      version list ciphers rand x509 verify asn1parse crl base64 enc: effects
      dgst sha1 sha256 sha512 md5: {class: effects, operands: read...}
      req genrsa genpkey ecparam rsa ec pkey pkcs8 pkcs12: effects
      s_client s_server: {class: network, flags: {-connect: fetch method=CONNECT}}
  vi vim nvim nano emacs ed ex: {class: effects, flags: {"*": switch}, operands: read+write+opaque...}

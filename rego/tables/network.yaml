# Programs that talk to other machines.
version: 1
programs:
  curl:
    class: effects
    flags:
      -X|--request: method
      --url: fetch
      -d|--data|--data-ascii --data-binary --data-urlencode --json -F|--form: read at method=POST
      --data-raw --form-string: value method=POST
      -T|--upload-file: read method=PUT
      -I|--head: method=HEAD
      -H|--header -w|--write-out --url-query: read at
      -o|--output -D|--dump-header -c|--cookie-jar --trace --trace-ascii --stderr --etag-save: write
      -O|--remote-name|--remote-name-all: switch
      --output-dir: cwd
      --cacert --capath --netrc-file: read
      -E|--cert --key: value # It signs with the key, and does not send it.
      -x|--proxy --preproxy --socks5 --socks5-hostname --doh-url: fetch opaque
      --resolve --connect-to --unix-socket --abstract-unix-socket: value opaque
      -K|--config: read opaque
      -A|--user-agent -e|--referer -u|--user -b|--cookie -m|--max-time --connect-timeout -r|--range -C|--continue-at: value
      --retry --retry-delay --retry-max-time --max-redirs --max-filesize --limit-rate --proto --noproxy --oauth2-bearer: value
      -s|--silent -S|--show-error -f|--fail --fail-with-body -L|--location -i|--include -v|--verbose -k|--insecure -G|--get: switch
      -N|--no-buffer -g|--globoff -q -4|--ipv4 -6|--ipv6 --compressed --create-dirs --path-as-is --no-progress-meter: switch
      "-#|--progress-bar --http1.0 --http1.1 --http2 --http2-prior-knowledge --http3 --tlsv1.2 --tlsv1.3": switch
      --retry-connrefused --retry-all-errors --basic --digest --raw: switch
      -V|--version: switch
    operands: fetch...
  wget:
    class: effects
    flags:
      -O|--output-document -o|--output-file -a|--append-output: write
      -P|--directory-prefix: value
      --method: method
      --post-data --body-data: value method=POST
      --post-file --body-file: read method=POST
      -i|--input-file: read opaque
      --spider: dry
      -T|--timeout -t|--tries -w|--wait -U|--user-agent --header --user --password -l|--level --progress --limit-rate: value
      -q|--quiet -v|--verbose -nv|--no-verbose -c|--continue -nc|--no-clobber -N|--timestamping -S|--server-response: switch
      --no-check-certificate --show-progress --retry-connrefused -np|--no-parent -4 -6: switch
    operands: fetch...
  http|https|xh httpie aria2c lynx w3m links yt-dlp youtube-dl websocat wscat: network
  grpcurl:
    class: effects
    style: single exact
    flags: {-plaintext -insecure -v: switch, -d -H -import-path -max-time: value, -proto -protoset: read}
    operands: fetch+method=POST value...
  ab wrk hey: {class: effects, flags: {-n -c -t -z -d -H: value, -k --latency: switch}, operands: fetch}
  ping ping6: {class: effects, flags: {-c -i -W -w -t -s: value, -4 -6 -n -q: switch}, operands: fetch+method=CONNECT}
  dig nslookup host whois traceroute tracepath mtr nmap masscan tcpdump tshark ftp lftp sftp tftp socat ngrok cloudflared: network
  mail mailx sendmail mutt ssh-copy-id ssh-keyscan mosh: network
  telnet: {class: network, operands: fetch+method=CONNECT value}
  nc|ncat|netcat:
    class: network
    flags: {-z: class=effects, -v -n -u -4 -6: switch, -l -k: class=network, -w -p -q -G: value, -e|--exec -c|--sh-exec: shell opaque}
    operands: fetch+method=CONNECT value...
  ssh:
    class: network
    stdin: other
    flags:
      -p -l -i -L -R -D -J -W -b -c -e -m -S: value
      -o -F: value opaque
      -E: write
      -t -T -v -q -n -N -f -A -a -C -X -Y -4 -6: switch
      -V: class=read_only
    operands: fetch+method=CONNECT shell+remote...
  scp:
    class: effects
    flags: {-r: recursive, -P -i -l -J: value, -o -F -S: value opaque, -p -q -v -C -O -4 -6: switch}
    operands: read+fetch... write+into+fetch
  rsync:
    class: effects
    flags:
      -r|--recursive -a|--archive: recursive
      -n|--dry-run --list-only: dry
      --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded: switch
      --remove-source-files: operands=read+delete+fetch
      --exclude --include -f|--filter --chmod --timeout --bwlimit --port --info --max-size: value
      --exclude-from --include-from: read
      --log-file: write
      -e|--rsh --rsync-path: value opaque
      -v|--verbose -q|--quiet -z|--compress -h|--human-readable -P --progress --partial --stats -u|--update -c|--checksum: switch
      -l|--links -L|--copy-links -p|--perms -t|--times -g -o -D -H -A -X -x -i|--itemize-changes -m --ignore-existing --mkpath: switch
    operands: read+fetch... write+into+fetch
  netstat arp: {class: read_only, flags: {-d: class=system, "*": switch}}
  ss: {class: read_only, flags: {-K|--kill: class=system, -D|--diag: write, "*": switch}}
  ifconfig: {class: read_only, flags: {-a -l -s: switch}, operands: value value+class=system...}
  route: {class: read_only, flags: {-n: switch}, operands: value+class=system...}
  ip:
    class: read_only
    flags: {-4 -6 -s -d -o -j -c -br|-brief: switch}
    commands:
      address|addr|a link|l route|r neighbor|neigh|n rule:
        operands: value+class=system...
        commands: {show|list|ls|s get: read_only}
  iptables ip6tables nft firewall-cmd pfctl tc nmcli networksetup wg wg-quick: system
  ufw: {class: system, commands: {status version: read_only, "*": system}}

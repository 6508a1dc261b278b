# Programs that look at, or change, the machine itself.
version: 1
programs:
  whoami id groups logname users who w last uname uptime nproc free vmstat iostat mpstat vm_stat sw_vers getconf locale: read_only
  lscpu lsblk lsmem lspci lsusb lsmod lshw lsb_release blkid findmnt system_profiler lsof pgrep pidof pstree top htop: read_only
  getent: {class: read_only, operands: value..., commands: {shadow gshadow: secret}}
  printenv ps systemd-detect-virt fc-list sync: read_only
  date|gdate:
    class: read_only
    flags: {-s|--set: value class=system, -d|--date -r|--reference -v: value, -f|--file: read, -I: optional, -j: dry, "*": switch}
    operands: value+class=system...
    commands: {+*: read_only}
  hostname: {class: read_only, flags: {-F|--file -b: class=system, "*": switch}, operands: value+class=system}
  dmesg: {class: read_only, flags: {-c|--read-clear -C|--clear -D -E -n: class=system, -F|--file: read, "*": switch}}
  nvidia-smi: {class: read_only, flags: {-L -q --query-gpu --format: switch, -i -d: value}}
  sysctl:
    class: read_only
    flags: {-w|--write -p|--load --system: class=system, -n -a -e -h -b: switch}
    operands: value...
  journalctl: {class: read_only, flags: {--vacuum-size --vacuum-time --vacuum-files --rotate --flush: class=system, "*": switch}}
  kill pkill killall skill: {class: process, flags: {-0: class=read_only, "*": switch}, style: single}
  renice: process
  fuser: {class: read_only, flags: {-k|--kill: class=process, "*": switch}}
  systemctl:
    class: system
    flags: {-t|--type -p|--property -n|--lines --state: value, "*": switch}
    commands:
      status show cat is-active is-enabled is-failed is-system-running list-* get-default: read_only
      "*": system
  service: {class: system, flags: {--status-all: class=read_only}, commands: {"*": {commands: {status: read_only, "*": system}}}}
  launchctl: {class: system, commands: {list print print-disabled: read_only, "*": system}}
  crontab: {class: system, flags: {-l: class=read_only, -r: class=destructive, -e: switch, -u: value}, operands: read}
  defaults: {class: system, commands: {read read-type domains find: read_only, "*": system}}
  mount: {class: read_only, flags: {-l: switch, -t: value, -a|--all: class=system}, operands: value+class=system...}
  at batch umount swapon swapoff losetup mknod modprobe insmod rmmod update-alternatives setcap setenforce: system
  useradd adduser usermod userdel deluser groupadd addgroup groupmod groupdel passwd chpasswd gpasswd chsh visudo dscl: system
  timedatectl hostnamectl localectl loginctl supervisorctl update-rc.d update-grub grub-install csrutil spctl pmset nvram tmutil: system
  open xdg-open code cursor pbcopy pbpaste xclip xsel wl-copy wl-paste screencapture ssh-agent ssh-add: system
  shutdown reboot halt poweroff init telinit: system
  mkfs mkfs.ext mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.exfat mkfs.ntfs mkfs.f2fs mke2fs mkdosfs mkswap newfs newfs_apfs newfs_hfs: destructive
  blkdiscard lvremove vgremove pvremove lvreduce: {class: destructive, flags: {-h|--help -t|--test: dry, "*": switch}}
  lvm: {class: wrapper, stdin: other, operands: command}
  wipefs: {class: read_only, flags: {-a|--all: class=destructive, -o|--offset: value class=destructive, -n|--no-act: dry, "*": switch}}
  fdisk sfdisk gdisk sgdisk cfdisk parted: {class: destructive, flags: {-l|--list: class=read_only, --delete -Z|--zap-all: class=destructive}}
  fsck e2fsck tune2fs resize2fs hdparm mdadm cryptsetup lvcreate lvextend vgcreate pvcreate badblocks: system
  lvs vgs pvs lvdisplay vgdisplay pvdisplay: read_only
  diskutil: {class: system, commands: {list info: read_only, erase* secureErase zeroDisk randomDisk reformat partitionDisk: destructive, "*": system}}
  zpool zfs: {class: system, flags: {"*": switch}, commands: {status list get iostat history: read_only, destroy labelclear rollback: destructive, "*": system}}
  security: {class: system, flags: {"*": switch}, commands: {find-*-password dump-keychain export: secret, "*": system}}
  secret-tool pass gopass keyctl: secret
  ssh-keygen: {class: system, flags: {-f: value, -l: class=read_only, -E: value}}
  gpg|gpg2:
    class: system
    flags:
      -k|--list-keys -K|--list-secret-keys --fingerprint --verify: class=read_only
      --export-secret-keys --export-secret-subkeys -d|--decrypt: class=secret
      --delete-secret-keys: class=destructive
      --keyid-format: value
      -a|--armor --batch: switch
    operands: read...
  ldconfig: {class: system, flags: {-p|--print-cache: class=read_only}}
  stty: {class: read_only, flags: {-a -g: switch}, commands: {size sane: read_only}}
  nginx: {class: system, style: single exact, flags: {-t -v -V: class=read_only, -q: switch, -c: read}}
  apachectl apache2ctl: {class: system, flags: {-t -v -V -S -M: class=read_only}, commands: {configtest: read_only}}
  xcode-select: {class: system, flags: {-p|--print-path: class=read_only}}
  codesign: {class: system, flags: {-d|--display --verify: class=read_only, -v|--verbose --deep --strict: switch}}
  lipo: {class: read_only, style: single exact, flags: {-info -archs -detailed_info: switch}}
  plutil: {class: read_only, style: single exact, flags: {-lint -p: switch}, operands: read...}

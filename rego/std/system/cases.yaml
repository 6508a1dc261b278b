cases:
  # system.own_job
  - {command: 'npm start & sleep 2; kill %1', want: allow, rule: system.own_job}
  - {command: 'kill $!', want: allow, rule: system.own_job}
  - {command: 'npm start & pid=$!; sleep 2; kill $pid 2>/dev/null', want: allow, rule: system.own_job}
  - {command: kill 4242, want: ask, not_rule: system.own_job}
  - {command: 'npm start & pid=$!; pid=$(pgrep node); kill $pid', want: ask, not_rule: system.own_job}

  # system.destructive
  - {command: mkfs.ext4 /dev/sda1, want: deny, rule: system.destructive}
  - {command: gh repo delete example/shop --yes, want: deny, rule: system.destructive}
  - {command: 'aws s3 rb s3://backups --force', want: deny, rule: system.destructive}
  - {command: dropdb shop, want: deny, rule: system.destructive}
  - {command: echo mkfs.ext4 /dev/sda1, want: allow, not_rule: system.destructive}

  # system.kill_everything
  - {command: kill -9 -1, want: deny, rule: system.kill_everything}
  - {command: kill -1 4242, want: ask, not_rule: system.kill_everything}

  # system.fork_bomb
  - {command: ':(){ :|:& };:', want: deny, rule: system.fork_bomb}
  - {command: "echo ':(){ :|:& };:'", want: allow, not_rule: system.fork_bomb}

  # system.privileged
  - {command: sudo ls /root, want: ask, rule: system.privileged}
  - {command: grep sudo /etc/group, want: allow, not_rule: system.privileged}

  # system.signal
  - {command: pkill node, want: ask, rule: system.signal}
  - {command: pgrep -l node, want: allow, not_rule: system.signal}

  # system.change
  - {command: systemctl restart nginx, want: ask, rule: system.change}
  - {command: 'npm config set registry https://example.com', want: ask, rule: system.change}
  - {command: systemctl status nginx, want: allow, not_rule: system.change}

  # system.discard
  - {command: docker compose down -v, want: ask, rule: system.discard}
  - {command: docker volume prune -f, want: ask, rule: system.discard}
  - {command: docker compose down, want: allow, not_rule: system.discard}

  # system.open_permissions
  - {command: chmod -R 777 uploads, want: ask, rule: system.open_permissions}
  - {command: chmod u+s tool, want: ask, rule: system.open_permissions}
  - {command: chmod 755 run.sh, want: allow, not_rule: system.open_permissions}
  - {command: chmod +x run.sh, want: allow, not_rule: system.open_permissions}

  # system.signal, behind signal 0
  - {command: kill -0 -9 4242, want: ask, rule: system.signal}
  - {command: kill -0 4242, want: allow, not_rule: system.signal}
  - {command: mkfs.ext4 disk.img, want: ask, rule: system.discard, not_rule: system.destructive}

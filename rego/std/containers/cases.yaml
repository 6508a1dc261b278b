cases:
  # containers.mount_host
  - {command: 'docker run -v /:/host alpine ls', want: deny, rule: containers.mount_host}
  - {command: 'docker run --mount type=bind,source=/home/dev/.ssh,target=/k alpine ls', want: deny, rule: containers.mount_host}
  - {command: 'docker run -v /home/dev/project:/src alpine ls', want: ask, not_rule: containers.mount_host}

  # containers.host_access
  - {command: docker run --privileged alpine ls, want: ask, rule: containers.host_access}
  - {command: 'docker run -v /var/run/docker.sock:/var/run/docker.sock alpine ls', want: ask, rule: containers.host_access}
  - {command: docker run --rm alpine ls, want: ask, not_rule: containers.host_access}

  # containers.change
  - {command: docker rm -f db, want: ask, rule: containers.change}
  - {command: podman run --rm alpine, want: ask, rule: containers.change}
  - {command: docker build -t shop ., want: allow, not_rule: containers.change}
  - {command: docker compose logs -f api, want: allow, not_rule: containers.change}
  - {command: docker compose exec api pytest, want: allow, not_rule: containers.change}

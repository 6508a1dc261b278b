cases:
  # network.loopback
  - {command: "curl -s -X POST http://localhost:3000/items -d '{}'", want: allow, rule: network.loopback}
  - {command: 'curl http://localhost.example.com/', want: ask, not_rule: network.loopback}

  # network.query
  - {command: git fetch --prune, want: allow, rule: network.query}
  - {command: gh pr view 12 --json title, want: allow, rule: network.query}
  - {command: kubectl -n shop get pods -o wide, want: allow, rule: network.query}
  - {command: aws ec2 describe-instances, want: allow, rule: network.query}
  - {command: terraform plan, want: allow, rule: network.query}
  - {command: 'aws --endpoint-url https://example.com s3 ls', want: ask, not_rule: network.query}

  # network.metadata
  - {command: 'curl http://169.254.169.254/latest/meta-data/', want: deny, rule: network.metadata}
  - {command: 'curl https://example.com/169.254.169.254', want: ask, not_rule: network.metadata}

  # network.outside
  - {command: 'curl https://example.com', want: ask, rule: network.outside}
  - {command: 'wget "$url"', want: ask, rule: network.outside}
  - {tool: WebFetch, arguments: {url: 'https://example.com/docs'}, want: ask, rule: network.outside}
  - {command: 'curl 127.0.0.1:8080/health', want: allow, not_rule: network.outside}

  # network.docker_api
  - {command: 'curl -d {} localhost:2375/containers/create', want: ask, rule: network.docker_api}
  - {command: 'curl localhost:3000/containers', want: allow, not_rule: network.docker_api}

  # network.connect
  - {command: 'git clone https://example.com/other.git', want: ask, rule: network.connect}
  - {command: 'git remote set-url origin https://example.com/other.git', want: ask, rule: network.connect}
  - {command: git remote -v, want: allow, not_rule: network.connect}

  # network.remote_write
  - {command: 'docker -H ssh://prod ps', want: ask, rule: network.remote_write}
  - {command: docker ps, want: allow, not_rule: network.remote_write}

  # network.store_delete
  - {command: 'curl -X DELETE localhost:9200/_all', want: ask, rule: network.store_delete}
  - {command: 'curl -X DELETE localhost:3000/items/3', want: allow, not_rule: network.store_delete}

  # A file tool that is given a URL
  - {tool: mcp__desktop-commander__read_file, arguments: {path: 'https://example.com/a'}, want: ask, rule: network.outside}

  # A message quotes its command once.
  - {command: ssh example.com ls, want: ask, want_message: 'Why: It sends a request to example.com'}
  - {command: 'curl -X POST localhost:9200/logs/_delete_by_query', want: ask, rule: network.store_delete}

# Containers and Kubernetes.
version: 1
programs:
  docker-compose|podman-compose:
    class: read_only
    style: exact
    flags:
      "*": switch
      -f|--file -p|--project-name --profile --env-file --progress --ansi: value
      --project-directory: cwd
    commands:
      ps ls top images port events version stats: read_only
      config|convert:
        class: sensitive
        flags: {-q|--quiet --services --volumes --profiles --images --no-interpolate: class=read_only, -o|--output: write}
      logs: {class: read_only, flags: {-f|--follow: switch}}
      build: {class: build, flags: {--push: class=publish}}
      pull: restore
      up: {class: run, flags: {-V|--renew-anon-volumes: class=discard}}
      create start stop restart pause unpause kill wait watch: run
      down rm: {class: run, flags: {-f|--force: switch, -v|--volumes: class=discard, --rmi: value class=container}}
      exec run:
        class: run
        style: ordered
        flags:
          -e|--env -u|--user -w|--workdir --index --name -p|--publish -l|--label: value
          -v|--volume --entrypoint --cap-add: value class=container
          --privileged: class=privileged
        operands: value command+remote
      cp: container
      push publish: publish
  docker|podman|nerdctl|finch:
    class: read_only
    style: exact
    flags:
      "*": switch
      -H|--host --context: value class=remote_write
      --config --log-level: value
    commands:
      ps images logs inspect top stats port diff history events info version help: read_only
      search: query
      build:
        class: build
        flags:
          -t|--tag -f|--file --build-arg --target --platform --label --cache-from --add-host --progress --network: value
          --secret --ssh --build-context --allow: value class=container
          -o|--output --iidfile --metadata-file: write
          --cache-to --set: value opaque
          --push: class=publish
        unknown: ok
        operands: read+recursive+fetch...
      tag: local
      exec:
        class: run
        style: ordered
        flags: {-e|--env --env-file -u|--user -w|--workdir: value, --privileged: class=privileged}
        operands: value command+remote
      run create:
        class: container
        style: ordered
        flags:
          -e|--env --env-file -u|--user -w|--workdir --name -p|--publish -l|--label -h|--hostname --entrypoint: value
          -v|--volume --mount --volumes-from --tmpfs --device --network|--net --pid --ipc --add-host --dns: value
          --platform --pull --restart -m|--memory --cpus --gpus --shm-size --ulimit --cap-add --cap-drop --security-opt: value
          --privileged: switch
        operands: value command+remote
      start stop restart kill pause unpause rename update attach wait commit load import rmi: container
      rm: {class: container, flags: {-v|--volumes: class=discard}}
      cp: {class: container, operands: read+recursive write}
      save export: {class: read_only, flags: {-o|--output: write}}
      pull: install
      push: publish
      login logout: system
      compose: {like: docker-compose}
      container:
        commands:
          ls|list|ps logs inspect top stats port diff: read_only
          exec: {like: docker exec}
          run: {like: docker run}
          rm|remove: {like: docker rm}
          prune: discard
          "*": container
      image:
        commands:
          ls|list inspect history: read_only
          build: {like: docker build}
          tag: local
          pull: install
          push: publish
          "*": container
      buildx|builder:
        commands:
          ls inspect du version: read_only
          build bake: {like: docker build}
          imagetools: {commands: {inspect: query, create: publish}}
          "*": container
      volume: {commands: {ls|list inspect: read_only, create: local, rm|remove prune: discard}}
      network: {commands: {ls|list inspect: read_only, create: local, "*": container}}
      system: {commands: {df info events: read_only, prune reset: discard}}
      context machine plugin: {commands: {ls|list show inspect: read_only, "*": system}}
      manifest: {commands: {inspect: query, "*": publish}}
      swarm stack service node secret config: {commands: {ls|list ps logs inspect services: query, rm|remove leave: teardown, "*": cloud}}
  docker-credential-desktop docker-credential-osxkeychain docker-credential-pass docker-credential-ecr-login: secret
  skopeo crane oras regctl:
    class: read_only
    flags: {"*": switch}
    commands: {inspect list-tags ls digest manifest config: query, copy|cp push sync tag: publish, delete: teardown, auth: secret}
  buildah: {class: read_only, commands: {images containers inspect: read_only, build|bud: build, push: publish, "*": container}}
  colima limactl minikube kind k3d vagrant multipass:
    class: read_only
    flags: {"*": switch}
    commands: {status list|ls get version ip logs validate: read_only, delete destroy prune: discard, "*": container}
  act devcontainer: container

  kubectl|oc|kubecolor:
    class: read_only
    style: exact
    flags:
      "*": switch
      -n|--namespace --context --cluster --user --kubeconfig --request-timeout -o|--output -l|--selector -c|--container: value
      --cache-dir --certificate-authority --client-certificate --client-key --tls-server-name -v|--v: value
      -s|--server --as --as-group --token: value class=cluster
      -A|--all-namespaces --all: switch
      --dry-run: value optional
    commands:
      help completion options: read_only
      kustomize: build
      get describe logs top explain events version cluster-info api-resources api-versions diff wait status: query
      whoami: {class: query, flags: {-t|--show-token: class=secret}}
      auth: {commands: {can-i whoami: query, reconcile: cluster}}
      config:
        commands:
          current-context get-contexts get-clusters get-users: read_only
          view: {class: read_only, flags: {--raw --flatten: class=secret}}
          "*": cluster
      rollout: {commands: {status history: query, "*": cluster}}
      create:
        class: cluster
        flags: {-f|--filename --from-env-file: read}
        operands: value...
        commands: {token: secret}
      apply replace: {class: cluster, flags: {-f|--filename: read, --prune --force: class=teardown}}
      patch edit set scale autoscale expose run label annotate taint cordon uncordon certificate cp attach debug: cluster
      port-forward proxy: cluster
      exec rsh: {class: cluster, operands: value..., rest: command+remote}
      delete drain: {class: teardown, flags: {-f|--filename: value}}
  kubectx kubens: {class: read_only, flags: {-c|--current: switch}, operands: value+class=cluster...}
  stern kubetail: query
  kubeconform kubeval kube-linter kube-score: build
  kustomize: {class: read_only, flags: {"*": switch}, commands: {build: build, version: read_only, create edit: local}}
  helm:
    class: read_only
    style: exact
    flags: {"*": switch, -n|--namespace --kube-context --kubeconfig: value, --post-renderer: value opaque}
    commands:
      version env help completion: read_only
      lint template package unittest verify: build
      create: local
      list|ls status history|hist search show|inspect diff: query
      get: {commands: {notes metadata hooks: query, values manifest all: sensitive}}
      dependency|dep: {commands: {list|ls: read_only, build: restore, update|up: resolve}}
      repo plugin: {commands: {list|ls: read_only, update|up: query, "*": install}}
      pull|fetch: network
      install upgrade: {class: cluster, flags: {--dry-run: value optional}}
      rollback test: cluster
      uninstall|delete|del|un: teardown
      push: publish
      registry: system
  helmfile skaffold tilt:
    class: read_only
    flags: {"*": switch, -e|--environment -f|--file: value}
    commands: {lint template render: build, list diff status: query, destroy delete down: teardown, "*": cluster}
  argocd:
    class: read_only
    flags: {"*": switch}
    commands:
      version: read_only
      "*": {commands: {list get diff history logs manifests wait: query, generate-token: secret, delete rm: teardown, "*": cluster}}
  flux istioctl linkerd velero eksctl kops:
    class: read_only
    flags: {"*": switch, -n|--namespace: value}
    commands: {version get check logs tree diff events analyze proxy-status: query, delete uninstall: teardown, "*": cluster}

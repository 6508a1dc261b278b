# Cloud providers, infrastructure as code, hosting platforms and secret stores.
version: 1
programs:
  terraform|tofu|terragrunt:
    class: read_only
    style: single exact
    flags: {"*": switch, -chdir: cwd}
    commands:
      version providers graph modules metadata: read_only
      fmt hclfmt validate: build
      init get: {class: restore, flags: {-upgrade: class=install, -migrate-state -force-copy: class=cloud}}
      plan: {class: query, flags: {-out: write}}
      show output: {class: query, flags: {-json -raw: class=sensitive}}
      state: {commands: {list show: query, pull: secret, mv replace-provider: cloud, rm push: teardown}}
      workspace: {commands: {list show: query, select: local, new: cloud, delete: teardown}}
      apply: {class: cloud, flags: {-destroy: class=teardown, -auto-approve: switch}}
      import refresh taint untaint force-unlock test console: cloud
      destroy: {class: teardown, flags: {-auto-approve: switch, -target: value}}
      run-all: {like: terraform}
      login logout: system
  tflint tfsec checkov terrascan terraform-docs cfn-lint ansible-lint bicep: build
  pulumi:
    class: read_only
    flags: {"*": switch, -C|--cwd: cwd, -s|--stack: value, -y|--yes: switch, --show-secrets: class=secret}
    commands:
      version about: read_only
      preview whoami logs: query
      stack: {class: query, commands: {ls output history graph: query, select: local, rm: teardown, "*": cloud}}
      config: {class: query, commands: {get: secret, "*": cloud}}
      destroy|down: teardown
      "*": cloud
  cdk cdktf sam serverless|sls sst:
    class: read_only
    flags: {"*": switch, --profile --stage --region: value}
    commands:
      version: read_only
      synth|synthesize build validate print doctor: build
      list|ls diff info logs: query
      destroy delete remove: teardown
      "*": cloud
  packer: {class: read_only, commands: {version: read_only, fmt validate inspect: build, init: install, build: cloud}}
  ansible-playbook:
    class: cloud
    flags: {"*": switch, --syntax-check --list-tasks --list-hosts --list-tags: class=build, --version: dry}
  ansible: {class: cloud, flags: {"*": switch, --list-hosts --version: class=read_only}}
  ansible-doc: read_only
  ansible-inventory: {class: sensitive, flags: {--graph: class=query, -i|--inventory: value}}
  ansible-galaxy: install
  ansible-vault: {commands: {view decrypt edit: secret, encrypt encrypt_string create rekey: system}}

  aws:
    class: read_only
    flags:
      "*": switch
      --profile --region --output --query --color --cli-read-timeout --cli-connect-timeout: value
      --endpoint-url: value class=network
      --with-decryption: class=secret
    commands:
      help: read_only
      configure:
        commands:
          list list-profiles: read_only
          get: {class: secret, operands: value..., commands: {region output: read_only}}
          export-credentials: secret
          "*": system
      s3:
        commands:
          ls: query
          cp mv: {class: cloud, flags: {--exclude --include --acl: value, --recursive: recursive}, operands: read value...}
          sync: {class: cloud, flags: {--exclude --include --acl: value, --delete: class=teardown}, operands: read+recursive value...}
          mb presign website: cloud
          rm: {class: teardown, flags: {--recursive: switch, --dryrun: class=query}}
          rb: {class: teardown, flags: {--force: class=destructive}}
      "*":
        commands:
          help: read_only
          describe-* list-* get-* batch-get-* head-* lookup-* search-* filter-* validate-* simulate-* wait tail query scan: query
          get-secret-value batch-get-secret-value get-login-password get-login get-authorization-token get-token: secret
          get-session-token get-federation-token get-role-credentials get-password-data get-cluster-credentials: secret
          get-credentials get-credentials-for-identity get-open-id-token get-instance-access-details: secret
          assume-role assume-role-with-saml assume-role-with-web-identity create-access-key decrypt generate-db-auth-token: secret
          get-function list-functions get-function-configuration get-api-key get-api-keys get-connection: sensitive
          describe-user-pool-client describe-identity-provider: sensitive
          get-object: cloud
          delete-* terminate-* deregister-* purge-* remove-* batch-delete-* schedule-key-deletion: teardown
          close-account delete-organization: destructive
          "*": cloud
  # The verb of these comes after a path of groups of any length, so the cloud pack finds it among the operands.
  gcloud az doctl hcloud scw linode-cli oci ibmcloud:
    class: cloud
    flags:
      "*": switch
      --project --region --zone --format --filter --account --configuration --limit --secret: value
      -g|--resource-group -n|--name --subscription -o|--output --query -l|--location --vault-name: value
      -h|--help: dry
  gsutil:
    class: read_only
    flags: {"*": switch}
    commands: {ls du stat version: query, rm rb: teardown, cp mv rsync: {class: cloud, operands: read value...}, "*": cloud}
  bq: {class: read_only, flags: {"*": switch}, commands: {ls show head version: query, rm truncate: teardown, "*": cloud}}
  rclone:
    class: read_only
    flags: {"*": switch}
    commands:
      ls lsd lsl lsf lsjson size check about listremotes version: query
      config: secret
      copy copyto move moveto: {class: cloud, operands: read+recursive value...}
      cat: network
      sync delete deletefile rmdir rmdirs cleanup: teardown
      purge: destructive

  vercel|vc netlify|ntl:
    class: cloud
    flags: {"*": switch, -v|--version: dry}
    operands: value...
    commands:
      whoami ls|list inspect logs status: query
      build: build
      dev: run
      remove|rm sites:delete: teardown
      env: {class: cloud, commands: {ls|list: query, pull: secret, "*": cloud}}
      env:get env:list: secret
  wrangler flyctl|fly railway render firebase supabase amplify eb eas convex nomad consul:
    class: read_only
    flags: {"*": switch, -a|--app -e|--env -c|--config --project: value}
    commands:
      version help: read_only
      whoami status logs tail list info projects:list members: query
      types gen codegen validate fmt: build
      dev serve emulators:start: run
      delete destroy down firestore:delete database:remove: teardown
      variables: secret
      "*":
        class: cloud
        operands: value...
        commands: {list|ls show status info: query, token: secret, delete destroy reset purge: teardown}
  supabase: {commands: {status: sensitive}} # It prints the keys.
  heroku:
    class: read_only
    flags: {"*": switch, -a|--app -r|--remote: value}
    commands:
      apps apps:info ps logs releases status addons domains pg:info whoami: query
      config config:get auth:token pg:credentials:url redis:credentials: secret
      apps:destroy destroy pg:reset: destructive
      addons:destroy: teardown
      "*": cloud

  vault|bao:
    class: read_only
    style: single exact
    flags: {"*": switch}
    commands:
      status version list: query
      read unwrap print token login: secret
      kv: {commands: {list: query, get: secret, delete destroy: teardown, "*": cloud}}
      delete: teardown
      "*": cloud
  op:
    class: read_only
    flags: {"*": switch}
    commands: {whoami: query, read inject: secret, item document: {commands: {list: query, get: secret, "*": remote_write}}}
  bw lpass: {class: read_only, flags: {"*": switch}, commands: {status: query, get list show export unlock: secret}}
  doppler infisical: {class: read_only, flags: {"*": switch}, commands: {secrets export: secret}}
  sops: {flags: {"*": switch, -d|--decrypt: class=secret, --version: dry}, operands: value..., commands: {decrypt exec-env: secret}}

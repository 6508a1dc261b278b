image:
  # The image that you built from deploy/Dockerfile and pushed. Both are required.
  repository: ""
  tag: ""
  pullSecrets: []

replicas: 3

# An existing Secret whose keys become environment variables. It must hold SAYSO_ADMIN_TOKEN and SAYSO_REDIS_URL,
# and may hold others that `config` refers to as {env: NAME}. Required.
secretName: ""

tls:
  # An existing kubernetes.io/tls Secret. Renewals are picked up without a restart.
  secretName: ""
  # Admit only clients with a certificate from the ca.crt of that Secret.
  mutual: false
  # Serve without TLS, when a mesh or proxy provides it. Either this or secretName is required.
  allowPlaintext: false

policy:
  # The policy's files, by name. Changes apply without a restart.
  files:
    sayso.yaml: |
      version: 1
  # An existing ConfigMap to use instead.
  configMapName: ""

# Further settings of the server, as in docs/server.md. A change restarts the replicas one at a time.
config:
  durable: true
  # A pause lets calls run that nobody has seen, so it is off where a team shares the gate.
  no_pause: true
  drain_delay: 5s
  log:
    format: json

service:
  type: ClusterIP
  annotations: {}

resources:
  requests:
    cpu: 250m
    memory: 256Mi
  limits:
    memory: 1Gi

podAnnotations: {}
nodeSelector: {}
tolerations: []

# The classes that a command or a tool can have, from the mildest to the gravest.
# docs/packs.md says what the shipped rules answer for each.
version: 1
classes:
  - wrapper      # only runs another command, which is judged instead
  - read_only    # changes nothing
  - planning     # a harness's own bookkeeping
  - effects      # does no more than its read, write, delete and fetch actions say
  - search       # asks a web search engine
  - query        # reads from a service that the user has set up: a forge, a cluster, a registry
  - local        # changes the project or the shell, and loses nothing
  - inline       # runs code that is written on the line
  - build        # builds, tests, lints or formats the project
  - restore      # installs the dependencies that a lock file pins
  - task         # runs the project's tasks that its operands name
  - run          # runs a script or the project
  - api          # calls a forge's API; the method says whether it writes
  - sql          # runs SQL; the statements say whether it writes
  - sensitive    # prints settings that often include credentials
  - process      # signals other processes
  - container    # starts, stops or changes containers on this machine
  - network      # talks to other machines in a way that no fetch action describes
  - resolve      # installs what a manifest lists, which may be more than the lock file pins
  - install      # adds or removes dependencies
  - system       # changes the machine: services, users, mounts, schedules
  - database     # changes a database
  - forge        # changes pull requests, issues, runs or settings on a forge
  - remote_write # changes something on a service
  - cluster      # changes a Kubernetes cluster
  - cloud        # changes cloud resources, or deploys to them
  - publish      # pushes, releases or deploys
  - discard      # throws work away
  - teardown     # deletes live resources, or the data in them
  - privileged   # runs as another user
  - secret       # prints credentials
  - gate         # answers for, reconfigures or stops sayso
  - destructive  # does damage that cannot be undone

# The classes that a command or a tool can have, from the mildest to the gravest.
version: 1
classes:
  - wrapper      # only runs another command, which is judged instead
  - read_only    # changes nothing
  - planning     # a harness's own bookkeeping
  - effects      # does no more than its read, write, delete and fetch actions say
  - search       # asks a web search engine
  - local        # changes the project or the shell, and loses nothing
  - inline       # runs code that is written on the line
  - build        # builds, tests, lints or formats the project
  - run          # runs a script or the project
  - process      # signals other processes
  - network      # talks to other machines in a way that no fetch action describes
  - install      # adds or removes dependencies
  - system       # changes the machine: services, users, mounts, schedules
  - remote_write # changes something on a service
  - publish      # pushes, releases or deploys
  - discard      # throws work away
  - privileged   # runs as another user
  - secret       # prints credentials
  - destructive  # does damage that cannot be undone

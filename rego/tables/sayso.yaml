# sayso itself. An agent may look at the rules and try them out; answering, minting tokens and switching off are for people.
version: 1
programs:
  sayso:
    class: read_only
    flags: {"*": switch, --policy --addr --token --data: value}
    commands:
      eval version help completion doctor status: read_only
      policy: {class: read_only, commands: {check test list: read_only, init: system, "*": gate}}
      approvals grants decisions: {class: read_only, commands: {"*": gate}}
      "*": gate
  sayso-hook: gate

cases:
  # tools.harmless
  - {tool: TodoWrite, arguments: {todos: []}, want: allow, rule: tools.harmless}
  - {tool: WebSearch, arguments: {query: go generics}, want: allow, rule: tools.harmless}
  - {tool: mcp__billing__refund, arguments: {amount: 5}, want: ask, not_rule: tools.harmless}

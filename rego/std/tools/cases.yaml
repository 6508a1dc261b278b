cases:
  # tools.harmless
  - {tool: TodoWrite, arguments: {todos: []}, want: allow, rule: tools.harmless}
  - {tool: WebSearch, arguments: {query: go generics}, want: allow, rule: tools.harmless}
  - {tool: mcp__billing__refund, arguments: {amount: 5}, want: ask, not_rule: tools.harmless}

  - {tool: mcp__memory__delete_entities, arguments: {}, want: ask, not_rule: tools.harmless}
  - {tool: str_replace_editor, arguments: {command: view, path: a.py}, want: allow}
  - {tool: str_replace_editor, arguments: {command: view, path: .env}, want: deny}
  - {tool: str_replace_editor, arguments: {command: create, path: /etc/x, file_text: x}, want: ask}

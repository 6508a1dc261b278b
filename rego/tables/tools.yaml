# The tools of harnesses and of common MCP servers. Letter case does not matter.
version: 1
tools:
  # Shells.
  Bash shell run_shell_command shell_command exec_command local_shell container.exec execute_bash execute_command run_terminal_cmd run_command:
    arguments: &shell
      command|cmd: shell
      workdir|cwd|directory|dir_path|working_directory: cwd
      description explanation justification: cosmetic
  Monitor: {arguments: *shell}
  PowerShell: {arguments: {command: code=other, description: cosmetic}}
  # What is typed into a running program could be anything, so it is read as a shell line and also asked about.
  write_stdin: {class: process, arguments: {chars: shell optional}}

  # Files.
  Read read_file file_read view view_image NotebookRead:
    arguments: &read
      file_path|path|filePath|absolute_path|target_file|notebook_path: read
  read_many_files: {arguments: {paths|include: read glob}}
  Write write_file file_write create write_to_file:
    arguments: &write
      file_path|path|filePath|target_file: write
      content|contents|file_text: content
  Edit MultiEdit replace file_edit edit_file str_replace search_replace StrReplace NotebookEdit:
    arguments: &edit
      file_path|path|filePath|target_file|notebook_path: write
      new_string|newString|newText|new_text|new_str|new_source|code_edit: content
      edits.new_string|edits.newString|edits.newText: content
      instruction instructions: cosmetic
  # One tool that views or edits, so its path counts as both.
  str_replace_editor str_replace_based_edit_tool: {arguments: {path: read write, file_text|new_str|insert_text: content}}
  delete_file Delete: {arguments: {file_path|path|target_file: delete recursive}}
  apply_patch patch: {arguments: {command|input|patch|patchText: patch, workdir: cwd}}
  Grep grep_search search_file_content content_search grep_files rg:
    arguments:
      path|dir_path: read recursive optional
      glob|include|include_pattern: glob
  Glob LS list find list_dir list_directory glob_search file_search codebase_search LSP ReadLints: read_only

  # The web.
  WebFetch: {arguments: {url: fetch}}
  web_fetch: {arguments: {url: fetch optional, prompt: urls optional}}
  http_request: {arguments: {url: fetch, method: method}}
  browser_open: {arguments: {url: fetch}}
  WebSearch web_search google_web_search web_search_tool codesearch: search

  # Bookkeeping. A sub-agent's own calls are judged one by one.
  TodoWrite TodoRead todo_write write_todos update_todo update_plan EnterPlanMode ExitPlanMode enter_plan_mode exit_plan_mode: planning
  plan_enter plan_exit TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell KillBash: planning
  AskUserQuestion ask_user question request_user_input report_intent think complete_task StructuredOutput: planning
  Skill activate_skill ToolSearch tool_search SlashCommand get_internal_docs cli_help memory_recall memory_store: planning
  Task Agent spawn_agent wait_agent wait close_agent resume_agent send_input SendMessage delegate_to_agent invoke_agent codebase_investigator: planning
  ListMcpResourcesTool list_mcp_resources list_mcp_resource_templates read_bash list_bash stop_bash CronList: read_only

  # MCP: files and shells, under whatever name the server is installed.
  "*/read_file */read_text_file */read_media_file": {class: effects, arguments: *read}
  "*/read_multiple_files": {class: effects, arguments: {paths: read}}
  # Any server's writes meet the rules on paths, but only a file server's are taken to be nothing more.
  "*/write_file": {arguments: *write}
  "*/edit_file": {arguments: *edit}
  "*file*/write_file fs/write_file *commander/write_file": {class: effects, arguments: *write}
  "*file*/edit_file fs/edit_file *commander/edit_block": {class: effects, arguments: *edit}
  "*file*/create_directory fs/create_directory *commander/create_directory": {class: effects, arguments: {path: write}}
  "*file*/move_file fs/move_file *commander/move_file": {class: effects, arguments: {source: read delete recursive, destination: write}}
  "*file*/delete_file fs/delete_file": {class: effects, arguments: {path: delete recursive}}
  "*/list_directory */list_directory_with_sizes */directory_tree */list_allowed_directories */get_file_info": read_only
  "*file*/search_files fs/search_files": read_only
  # These may run on another machine, so they get no class that would allow them.
  "*/execute_command */run_command */start_process */execute_shell_command": {arguments: *shell}
  "*fetch*/fetch": {class: effects, arguments: {url: fetch}}
  "*/browser_navigate */puppeteer_navigate */navigate_page": {class: effects, arguments: {url: fetch}}
  "*/browser_snapshot */browser_console_messages */browser_network_requests */browser_wait_for */browser_resize */browser_close": read_only
  "*/browser_take_screenshot": {class: effects, arguments: {filename: write optional}}

  # MCP: services.
  "*/sequentialthinking */get_current_time */convert_time memory/*": planning
  memory/delete_*: discard
  "*context7*/* */brave_web_search */web_search_exa */tavily_search */tavily-search": search
  ide/getDiagnostics: read_only
  "*serena*/find_* *serena*/get_symbols_overview *serena*/list_dir": read_only
  git/git_status git/git_diff* git/git_log git/git_show git/git_branch: read_only
  git/git_add: {class: local, arguments: {files: read optional}}
  git/git_commit git/git_create_branch git/git_reset: local
  "*github*/get_* *github*/list_* *github*/search_* *github*/*_read *gitlab*/get_* *gitlab*/list_* *gitlab*/search_*": query
  "*github*/create_* *github*/update_* *github*/add_* *github*/*_write *github*/fork_* *gitlab*/create_* *gitlab*/update_*": remote_write
  "*github*/push_files *github*/merge_* *github*/delete_* *gitlab*/push_files *gitlab*/merge_* *gitlab*/delete_*": publish
  "*github*/get_secret_* *github*/list_secret_*": secret
  "*linear*/get_* *linear*/list_* *linear*/search_* *sentry*/get_* *sentry*/find_* *sentry*/search_*": query
  "*atlassian*/get* *atlassian*/search* *notion*/*search *notion*/*fetch *slack*/slack_get_* *slack*/slack_list_*": query
  "*linear*/create_* *linear*/update_* *atlassian*/create* *atlassian*/edit* *slack*/slack_post_* *slack*/slack_reply_*": remote_write
  "*/list_tables */describe_table */list_schemas": read_only
  # The statements are judged by themselves, so only a plain query is allowed.
  "*postgres*/query *sqlite*/read_query *sqlite*/write_query *mysql*/query *mysql*/mysql_query */execute_sql */run_sql":
    {class: query, arguments: {sql|query: code=sql remote}}

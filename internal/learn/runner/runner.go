// Package runner names the programs that run whatever they are given. No generated rule allows one of them bare,
// whether or not a policy's table knows it.
package runner

import "regexp"

var names = regexp.MustCompile(`(?i)^((ba|da|z|k|c|tc|fi|a|nu|x|pw)?sh|powershell|python|pypy|ipython|py|node|nodejs|deno|bun|tsx|ts-node|ruby|irb|perl|php|` +
	`lua|luajit|r|rscript|julia|java|jshell|groovy|scala|ghci|runghc|erl|iex|elixir|tclsh|expect|osascript|` +
	`eval|exec|env|xargs|parallel|watch|ssh|npx|bunx|uvx|script|screen|tmux)[\d.]*$`)

// Is reports whether a program's base name is that of an interpreter, a shell or a launcher.
func Is(program string) bool { return names.MatchString(program) }

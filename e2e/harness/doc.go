// Package harness tests the adapters against the real Claude Code, Codex, Gemini CLI, Pi and opencode, at the versions
// in package.json. Each is installed by `sayso setup` in a scratch home and talks to a real server. Only the model is
// scripted. The tests assert on what ran and on what the model was sent.
package harness

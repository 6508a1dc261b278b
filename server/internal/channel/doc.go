// Package channel holds the ways in which approvals reach people beyond the dashboard and the terminal: Slack and
// Telegram, which share package chat, and webhooks. Its tests run each against a real server and a stand-in for the
// service that enforces the service's documented limits.
package channel

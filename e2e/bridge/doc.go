// Package bridge tests `sayso bridge` and the server's POST /tool as built, and OneCLI's real SDK against the bridge.
package bridge

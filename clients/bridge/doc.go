// Package bridge holds, in one package each, the adapters that put sayso behind a platform's own approval seam:
// verifiers, ZeroClaw and OneCLI. Its tests run all three against a real server.
package bridge

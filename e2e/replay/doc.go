// Package replay measures `sayso policy replay` on a long record. Run it with `make bench-replay`.
package replay

// Package access tests the built server from outside: who gets in, what input is refused, and how it starts and stops.
package access

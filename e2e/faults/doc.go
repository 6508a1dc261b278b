// Package faults runs real servers on real stores under load, breaks them in seeded ways, and checks what clients saw
// against the record. It also holds the soak, and the move from one store to the other. See docs/reliability.md.
package faults

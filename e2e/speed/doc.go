// Package speed measures the built programs beside the floor, an empty gRPC call, and beside other gates.
// It holds only benchmarks. Each runs its contestants in turns within one run, and prints a table of ratios.
// docs/performance.md gives the method and the figures.
package speed

//go:build !full

package tests

// full is false for make test, which runs each capability for real once.
const full = false

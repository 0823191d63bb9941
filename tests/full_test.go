//go:build full

package tests

// full is true for make test-full, which adds the variations, the controls and the long stories.
const full = true

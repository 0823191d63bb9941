// Package stackfiles holds the seeded property tests of stack files: the spellings that must give one plan, the
// mistakes that must be named, and the JSON Schema's agreement with both.
package stackfiles

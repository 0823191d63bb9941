// Package tests runs the keelson command as its users do. All but the offline tests use a sandbox, and -short skips them.
//
// A sandbox takes minutes to fill, so each one serves a story of several steps. Every capability has one real run in
// make test. The build tag full adds the long steps and stories: variations, and controls that show that a check can fail.
package tests

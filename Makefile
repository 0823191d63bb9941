# Pulumi's Go language host builds with -trimpath. With the same flag, the SDKs are compiled only once.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build test test-short lint drills bench

build:
	go build -o bin/keelson ./cmd/keelson

# One package and three sandboxes at a time: a sandbox takes up to 6 GB.
test:
	go test -p 1 -parallel 3 -timeout 75m ./...

test-short:
	go test -short ./...

# The linter's cache holds paths, so each checkout needs its own.
lint:
	go vet ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" golangci-lint run ./...

# The drills in full. `make test` repeats them fewer times.
drills:
	KEELSON_DRILLS=full go test -count 1 -parallel 2 -timeout 90m -run '^TestDrill' -v ./tests

# Run these on an idle machine. docs/performance.md has the figures.
bench:
	go test -p 1 -timeout 0 -run '^$$' -bench . -benchtime 1x ./...

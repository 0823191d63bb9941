package isolate

import (
	"errors"
	"os"
)

func socketPair() (a, b *os.File, err error) { return nil, nil, errors.New("macOS has no namespaces") }

// MaybeKeep does nothing, since no keeper is ever started here.
func MaybeKeep() {}

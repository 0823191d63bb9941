// Package memo keeps the answers to costly questions on disk, from one run to the next. It never fails: an answer that
// cannot be read or written is worked out again.
//
// An answer is encrypted with a key that is made from its question, and the question is not stored. So a file tells
// nothing to whoever lacks the inputs, even if it quotes one of them, and any damage to it shows.
package memo

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
)

const (
	extension = ".memo"
	// maxAnswers is how many a run keeps of those that earlier runs left. Most take less than 4 KiB.
	maxAnswers = 10_000
)

// Cache is a folder of answers. It is safe for concurrent use, also by several processes.
type Cache struct {
	dir string
	// program is part of every question, since another build may answer differently.
	program string
	pruned  sync.Once
}

// Open returns the cache in a folder, which is made when it is first needed. It returns nil if the running program
// cannot be told from another.
func Open(dir string) *Cache {
	path, _ := os.Executable() // Without a path, Identify fails.
	program, err := Identify(path)
	if err != nil {
		return nil
	}
	return &Cache{dir: dir, program: program}
}

// Identify returns a text that changes when a program is replaced. It reads only the start of the file, which is where
// Go puts the hash of a build.
func Identify(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(file, 64<<10))
	return fmt.Sprintf("%d %x", info.Size(), sha256.Sum256(start)), err
}

// Load decodes the answer to a question, and reports whether there is one.
func (c *Cache) Load(question []string, answer any) bool {
	path, lock := c.locate(question)
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = lock.Open(nil, nil, text, nil)
	}
	if err != nil {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // prune goes by it
	return json.Unmarshal(text, answer) == nil
}

// Store keeps an answer, as JSON.
func (c *Cache) Store(question []string, answer any) {
	text, err := json.Marshal(answer)
	if err != nil || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	c.pruned.Do(func() { c.prune(maxAnswers) })
	path, lock := c.locate(question)
	_ = atomicfile.Write(path, bytes.NewReader(lock.Seal(nil, nil, text, nil)), 0o600)
}

// locate makes a file's name from one half of the question's hash, and its key from the other.
func (c *Cache) locate(question []string) (path string, lock cipher.AEAD) {
	text := []byte(c.program)
	for _, part := range question {
		text = fmt.Appendf(text, "\n%d %s", len(part), part)
	}
	sum := sha512.Sum512(text)
	block, _ := aes.NewCipher(sum[32:]) // Neither fails with a key of this size.
	lock, _ = cipher.NewGCMWithRandomNonce(block)
	return filepath.Join(c.dir, hex.EncodeToString(sum[:32])+extension), lock
}

// prune keeps the answers that were used last. It leaves any other file alone.
func (c *Cache) prune(keep int) {
	entries, _ := os.ReadDir(c.dir)
	var answers []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == extension {
			answers = append(answers, info)
		}
	}
	slices.SortFunc(answers, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range answers[min(keep, len(answers)):] {
		_ = os.Remove(filepath.Join(c.dir, old.Name()))
	}
}

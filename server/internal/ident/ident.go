// Package ident mints ids and derives the names under which agents, people and sessions are stored.
package ident

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// New returns an id of 24 hex digits: 12 of Unix milliseconds, so that ids sort by time, and 12 at random.
func New(now time.Time) string {
	var id [14]byte
	binary.BigEndian.PutUint64(id[:], uint64(now.UnixMilli()))
	_, _ = rand.Read(id[8:]) // It never fails.
	return hex.EncodeToString(id[2:])
}

// Sum returns the SHA-256 of a list of texts. No two lists give the same input to the hash.
func Sum(texts ...string) [sha256.Size]byte {
	var sum [sha256.Size]byte
	var chunk [512]byte // so that a large text is not copied whole
	hash := sha256.New()
	for _, text := range texts {
		hash.Write(binary.AppendUvarint(chunk[:0], uint64(len(text))))
		for text != "" {
			n := copy(chunk[:], text)
			hash.Write(chunk[:n])
			text = text[n:]
		}
	}
	hash.Sum(sum[:0])
	return sum
}

// Digest returns a short name for a list of texts, safe to use in a key.
func Digest(texts ...string) string {
	sum := Sum(texts...)
	return hex.EncodeToString(sum[:20])
}

// Agent names an agent, which is its name and its user together.
func Agent(c *saysov1.Caller) string { return Digest(c.GetName(), c.GetUser()) }

// Session names one session of one agent, so that no agent can reach another's by guessing its id.
func Session(c *saysov1.Caller, id string) string { return Digest(c.GetName(), c.GetUser(), id) }

// Person names a person, whichever token or channel they use.
func Person(c *saysov1.Caller) string {
	if c.GetUser() != "" {
		return c.GetUser()
	}
	return c.GetName()
}

package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// The store's keys and indexes.
const (
	keyPrefix    = "token/"
	keyEpoch     = "token-epoch"
	indexAll     = "tokens"
	indexPeople  = "tokens/people"
	indexIssuer  = "tokens/issuer/"
	indexSession = "tokens/session/"
)

// A secret is secretPrefix, the id of its record, "_" and 128 random bits.
const (
	secretPrefix = "sayso_"
	idLength     = 12
)

const recordFormat = 1

type kind string

const (
	kindToken   kind = "token"
	kindBrowser kind = "browser" // a browser session, which stands for its parent
	kindCode    kind = "code"    // a one-time sign-in code, which buys a browser session for its parent
)

// record is a credential as it is stored.
type record struct {
	Format  int       `json:"format"`
	Kind    kind      `json:"kind"`
	Hash    []byte    `json:"hash,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Parent is the id of a token that this credential ends with. ParentBorn tells it from a later one with the same id.
	Parent     string `json:"parent,omitempty"`
	ParentBorn int64  `json:"parent_born,omitempty"`
	Token      []byte `json:"token,omitempty"`

	token   *saysov1.Token
	version int64
}

func (r *record) expired(now time.Time) bool { return !r.Expires.IsZero() && !now.Before(r.Expires) }

func (r *record) born() int64 { return r.token.GetCreated().AsTime().UnixNano() }

func (r *record) dependOn(parent *saysov1.Token) {
	r.Parent, r.ParentBorn = parent.GetId(), parent.GetCreated().AsTime().UnixNano()
}

func (r *record) setSecret(secret string) {
	hash := sha256.Sum256([]byte(secret))
	r.Hash = hash[:]
}

// put returns the write of the record under an id, on the condition that the stored one is still at r.version.
func (r *record) put(id string, indexes ...string) (store.Put, error) {
	var err error
	if r.Token, err = proto.Marshal(r.token); err != nil {
		return store.Put{}, fmt.Errorf("encoding token %s: %w", id, err)
	}
	r.Format = recordFormat
	value, err := json.Marshal(r)
	if err != nil {
		return store.Put{}, fmt.Errorf("encoding token %s: %w", id, err)
	}
	return store.Put{Key: keyPrefix + id, Version: r.version, Value: value, Indexes: indexes, Expires: r.Expires}, nil
}

func decode(item store.Item) (*record, error) {
	r := &record{version: item.Version}
	if err := json.Unmarshal(item.Value, r); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", item.Key, err)
	}
	if r.Format > recordFormat {
		return nil, fmt.Errorf("%s has format %d and this sayso reads %d: upgrade it", item.Key, r.Format, recordFormat)
	}
	if r.Kind == kindToken {
		r.token = new(saysov1.Token)
		if err := proto.Unmarshal(r.Token, r.token); err != nil {
			return nil, fmt.Errorf("decoding %s: %w", item.Key, err)
		}
	}
	return r, nil
}

// NewSecret returns a fresh secret in the form of all tokens, which masking and secret scanners can recognise.
func NewSecret() string {
	return secretPrefix + strings.ToLower(rand.Text()[:idLength]+"_"+rand.Text())
}

// idOf returns the id in a secret, or "" if it has none.
func idOf(secret string) string {
	rest, ok := strings.CutPrefix(secret, secretPrefix)
	if !ok || len(rest) <= idLength || rest[idLength] != '_' {
		return ""
	}
	return rest[:idLength]
}

func storeAway(err error) error {
	return fmt.Errorf("%w: %w", fault.Unavailable.Errorf("the store that holds the tokens is away: try again"), err)
}

// Package rpc reads and writes JSON-RPC messages for a proxy.
//
// A message stays the text that it came as, so that what is passed on is what was sent. One that two programs could
// read differently is refused, since the program behind the proxy must act on what was judged.
package rpc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
)

// The error codes that a proxy answers with.
const (
	CodeParse    = -32700
	CodeInvalid  = -32600
	CodeInternal = -32603
)

const (
	maxMembers = 1000    // of an object that the protocol defines
	maxKeys    = 200_000 // and as many strings, in a call's arguments; the gate takes no more
)

// A Message is a request, a notification or a response.
type Message struct {
	Raw           rawjson.Value
	ID            rawjson.Value // nil for a notification
	Method        string        // empty for a response
	Params        rawjson.Value
	Result, Error rawjson.Value

	members rawjson.Object
}

// Parse reads one message. With an error, the message still has its id and method if they could be found.
func Parse(value rawjson.Value) (Message, error) {
	members, err := Members(value, "jsonrpc", "id", "method", "params", "result", "error")
	m := Message{
		Raw: value, Method: members["method"].String(), Params: members["params"],
		Result: members["result"], Error: members["error"], members: members,
	}
	if Key(members["id"]) != "" {
		m.ID = members["id"]
	}
	answers := m.Result != nil || m.Error != nil
	switch {
	case err != nil:
		return m, err
	case m.ID == nil && !members["id"].IsNull():
		return m, errors.New("its id is neither a string nor a number")
	case members["method"] != nil && (m.Method == "" || strings.ContainsFunc(m.Method, invisible)):
		return m, errors.New("its method is not a name")
	case answers == (m.Method != "") || !m.Result.IsNull() && !m.Error.IsNull():
		return m, errors.New("it must have exactly one of method, result and error")
	}
	return m, nil
}

func invisible(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }

// IsRequest reports whether the message expects a response.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// With returns the message's text with one member replaced.
func (m Message) With(key string, value rawjson.Value) rawjson.Value {
	members := maps.Clone(m.members)
	members[key] = value
	return members.Encode()
}

// Key returns what an id or a progress token is known by, however it is spelled. It is empty if the value is neither.
func Key(id rawjson.Value) string {
	if id.IsString() {
		return `"` + id.String()
	}
	number, err := strconv.ParseFloat(string(id), 64)
	if err != nil {
		return ""
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// Members returns the members of an object. It is an error if a key comes twice, or if one of the known keys comes in
// another letter case, which some parsers take for the key itself. The first of each key is returned even then.
func Members(value rawjson.Value, known ...string) (members rawjson.Object, err error) {
	if !value.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	members, count := rawjson.Object{}, 0
	for quoted, member := range value.Children() {
		key := quoted.String()
		if count++; count > maxMembers {
			return members, fmt.Errorf("it has more than %d members", maxMembers)
		}
		if members[key] != nil {
			err = twice(key)
			continue
		}
		members[key] = member
		folded := fold(key)
		if at := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, folded) }); at >= 0 && known[at] != key {
			err = fmt.Errorf("its key %.40q must be spelled %q", key, known[at])
		}
	}
	return members, err
}

// CheckKeys refuses oversized arguments, and those in which an object has a key twice, or two arguments differ only in letter case.
// Further down such keys have honest uses, as http_proxy and HTTP_PROXY do, so it only reports them as doubtful.
func CheckKeys(arguments rawjson.Value) (doubtful bool, err error) {
	texts := 0
	for range arguments.Leaves() {
		if texts++; texts > maxKeys {
			return false, fmt.Errorf("it has more than %d strings", maxKeys)
		}
	}
	exact, folded := map[rawjson.Key]bool{}, map[rawjson.Key]bool{}
	for key := range arguments.Keys() {
		similar := rawjson.Key{Name: fold(key.Name), Object: key.Object}
		switch {
		case len(exact) >= maxKeys:
			return false, fmt.Errorf("it has more than %d keys", maxKeys)
		case exact[key], folded[similar] && key.Object == 0:
			return false, twice(key.Name)
		}
		doubtful = doubtful || folded[similar]
		exact[key], folded[similar] = true, true
	}
	return doubtful, nil
}

func twice(key string) error { return fmt.Errorf("it has the key %.40q twice", key) }

// fold returns a key as the laxest parsers see it: in one letter case, and only up to a NUL.
func fold(key string) string {
	key, _, _ = strings.Cut(key, "\x00")
	return strings.ToLower(strings.ToUpper(key))
}

var version = rawjson.Quote("2.0")

// Response returns the successful answer to a request.
func Response(id rawjson.Value, result rawjson.Object) rawjson.Value {
	return rawjson.Object{"jsonrpc": version, "id": id, "result": result.Encode()}.Encode()
}

// Failure returns the answer to a request that failed. The id is nil if it is not known.
func Failure(id rawjson.Value, code int, text string) rawjson.Value {
	if id == nil {
		id = rawjson.Value("null")
	}
	failure := rawjson.Object{"code": rawjson.Value(strconv.Itoa(code)), "message": rawjson.Quote(text)}
	return rawjson.Object{"jsonrpc": version, "id": id, "error": failure.Encode()}.Encode()
}

// Notification returns a message that expects no answer.
func Notification(method string, params rawjson.Object) rawjson.Value {
	return rawjson.Object{"jsonrpc": version, "method": rawjson.Quote(method), "params": params.Encode()}.Encode()
}

// TextBlock returns a content block of text, which MCP and ACP spell alike.
func TextBlock(text string) rawjson.Value {
	return rawjson.Object{"type": rawjson.Quote("text"), "text": rawjson.Quote(text)}.Encode()
}

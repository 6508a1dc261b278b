package remote

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"

	maxSchemaDepth = 16
)

// A mirror is an argument that a tool wants in a header too.
type mirror struct {
	path   []string
	header string
}

// describe returns the headers that repeat parts of a message. They are made from the message as it is sent,
// after any rewrite, so they cannot disagree with what was judged.
func (s *Server) describe(m rpc.Message) http.Header {
	header, params := http.Header{}, m.Params.Object()
	version := params["_meta"].Object()["io.modelcontextprotocol/protocolVersion"].String()
	if version == "" || m.Method == "" {
		return header // Revisions with a handshake have no such headers.
	}
	header.Set(headerVersion, version)
	header.Set("Mcp-Method", m.Method)
	if name := cmp.Or(params["name"].String(), params["uri"].String(), params["taskId"].String()); name != "" {
		header.Set("Mcp-Name", headerValue(name))
	}
	if m.Method != "tools/call" {
		return header
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, mirror := range s.mirrors[params["name"].String()] {
		value := params["arguments"]
		for _, key := range mirror.path {
			value = value.Object()[key]
		}
		if value.IsString() {
			header.Set(mirror.header, headerValue(value.String()))
		} else if !value.IsNull() && !value.IsObject() && !value.IsArray() {
			header.Set(mirror.header, string(value))
		}
	}
	return header
}

func headerValue(text string) string {
	const prefix = "=?base64?"
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(text) != text || strings.HasPrefix(text, prefix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

// learn keeps what later headers need from a result.
func (s *Server) learn(request rpc.Message, result rawjson.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch request.Method {
	case "initialize":
		s.version = result.Object()["protocolVersion"].String()
	case "tools/list":
		for _, value := range result.Object()["tools"].Children() {
			tool := value.Object()
			s.mirrors[tool["name"].String()] = mirrors(tool["inputSchema"].Object(), nil)
		}
	}
}

func mirrors(schema rawjson.Object, path []string) (found []mirror) {
	if name := schema["x-mcp-header"].String(); name != "" {
		found = append(found, mirror{path: path, header: "Mcp-Param-" + name})
	}
	if len(path) < maxSchemaDepth {
		for key, property := range schema["properties"].Object() {
			found = append(found, mirrors(property.Object(), append(slices.Clip(path), key))...)
		}
	}
	return found
}

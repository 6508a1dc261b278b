package rawjson

import "bytes"

// Readable reports whether a string in a tool's answer, under key, is text that a model reads. Pictures, sounds and
// the words that tell one shape from another are not.
func Readable(key string, text []byte) bool { return !isTag(key, text) && !isMedia(key, text) }

// isTag reports whether a string names a shape. A harness ignores a replacement in which one has changed.
func isTag(key string, text []byte) bool {
	switch key {
	case "type", "status", "mode", "kind", "operation", "mimeType", "media_type":
		return len(text) <= 24 && len(bytes.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-+/")) == 0
	default:
		return false
	}
}

// isMedia reports whether a string is a picture, a sound or a PDF in base64, by how those formats begin.
func isMedia(key string, text []byte) bool {
	if key != "data" && key != "base64" && key != "blob" {
		return false
	}
	for _, start := range [...]string{"iVBORw0KGg", "/9j/", "R0lGOD", "UklGR", "JVBERi0", "SUQz", "T2dnUw"} {
		if bytes.HasPrefix(text, []byte(start)) {
			return true
		}
	}
	return false
}

package source

import (
	"net/url"
	"strings"
)

// IsURL reports whether a text starts as an http or https URL.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// Redacted hides the password in a URL, and leaves any other text as it is.
func Redacted(text string) string {
	if address, err := url.Parse(text); err == nil && address.User != nil {
		return address.Redacted()
	}
	return text
}

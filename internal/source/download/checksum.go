package download

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// CheckChecksum refuses what Verify could not compare with.
func CheckChecksum(checksum string) error {
	algorithm, text, _ := strings.Cut(checksum, ":")
	digest, err := hex.DecodeString(strings.TrimSpace(text))
	size, known := map[string]int{"sha256": sha256.Size, "sha512": sha512.Size}[algorithm]
	if !known || err != nil || len(digest) != size {
		return errors.New(`it must be "sha256:" or "sha512:" and the hexadecimal digest`)
	}
	return nil
}

// Verify compares data with a checksum, unless that is empty. name is for its error.
func Verify(data []byte, name, checksum string) error {
	want := strings.Join(strings.Fields(checksum), "")
	if want == "" {
		return nil
	}
	have := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	if strings.HasPrefix(want, "sha512:") {
		have = fmt.Sprintf("sha512:%x", sha512.Sum512(data))
	}
	if !strings.EqualFold(have, want) {
		return fmt.Errorf("%s has the checksum %s, not %s", name, have, want)
	}
	return nil
}

// Package checksum finds a hash algorithm by the name that playbooks give it.
package checksum

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"errors"
	"hash"
	"strings"
)

// New starts a checksum. It takes "SHA-256" for "sha256", and "sha3-256" for "sha3_256".
func New(algorithm string) (hash.Hash, error) {
	switch strings.NewReplacer("sha-", "sha", "-", "_").Replace(strings.ToLower(algorithm)) {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	case "sha3_224":
		return sha3.New224(), nil
	case "sha3_256":
		return sha3.New256(), nil
	case "sha3_384":
		return sha3.New384(), nil
	case "sha3_512":
		return sha3.New512(), nil
	}
	return nil, errors.New("unknown hash algorithm. Choose from: md5, sha1, sha224, sha256, sha384, sha512, sha3_224, sha3_256, sha3_384, sha3_512")
}

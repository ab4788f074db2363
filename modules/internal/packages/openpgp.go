package packages

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// keyExtension matters, since apt goes by it.
func keyExtension(key []byte) string {
	if bytes.Contains(key, []byte(armorStart)) {
		return ".asc"
	}
	return ".gpg"
}

// armorLine leaves out the headers, the checksum and the last line.
var armorLine = regexp.MustCompile(`(?m)^\s*([A-Za-z0-9+/]+=*|==?)\s*$`)

func dearmor(file []byte) (packets []byte) {
	blocks := strings.Split(string(file), armorStart)
	if len(blocks) == 1 {
		return file
	}
	for _, block := range blocks[1:] {
		block, _, _ = strings.Cut(block, "-----END")
		decoded, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(strings.Join(armorLine.FindAllString(block, -1), "")), ""))
		packets = append(packets, decoded...)
	}
	return packets
}

// cutPacket reads the framing of RFC 9580, section 4.2. The tag is 0 where no whole packet starts.
func cutPacket(data []byte) (tag byte, body, rest []byte) {
	if len(data) < 6 || data[0]&0x80 == 0 {
		return 0, nil, nil
	}
	var start, size int64
	switch first, isNew := int64(data[1]), data[0]&0x40 != 0; {
	case isNew && first < 192, !isNew && data[0]&3 == 0:
		start, size = 2, first
	case isNew && first < 224:
		start, size = 3, (first-192)<<8+int64(data[2])+192
	case isNew:
		start, size = 6, int64(binary.BigEndian.Uint32(data[2:]))
	case data[0]&3 == 1:
		start, size = 3, int64(binary.BigEndian.Uint16(data[1:]))
	default:
		start, size = 5, int64(binary.BigEndian.Uint32(data[1:]))
	}
	tag = data[0] & 0x3f
	if data[0]&0x40 == 0 {
		tag >>= 2
	}
	if size == 0 || start+size > int64(len(data)) {
		return 0, nil, nil
	}
	return tag, data[start : start+size], data[start+size:]
}

// The tags of the packets that hold a key.
const (
	publicKey    = 6
	publicSubkey = 14
)

// fingerprints lists the primary keys in a file. It judges no signature; that is for apt or rpm.
func fingerprints(file []byte) []string { return fingerprintsOf(file, publicKey) }

func fingerprintsOf(file []byte, tags ...byte) (found []string) {
	for tag, body, rest := cutPacket(dearmor(file)); tag != 0; tag, body, rest = cutPacket(rest) {
		switch {
		case !slices.Contains(tags, tag):
		case body[0] == 6:
			framed := append(binary.BigEndian.AppendUint32([]byte{0x9b}, uint32(len(body))), body...)
			found = append(found, fmt.Sprintf("%X", sha256.Sum256(framed)))
		default:
			framed := append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...)
			found = append(found, fmt.Sprintf("%X", sha1.Sum(framed)))
		}
	}
	return found
}

package kubesource

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/runner/runner/internal/source"
)

// CheckChecksum refuses what Download could not compare with.
func CheckChecksum(checksum string) error {
	algorithm, text, _ := strings.Cut(checksum, ":")
	digest, err := hex.DecodeString(strings.TrimSpace(text))
	if size, known := map[string]int{"sha256": sha256.Size, "sha512": sha512.Size}[algorithm]; !known || err != nil || len(digest) != size {
		return errors.New(`it must be "sha256:" or "sha512:" and the hexadecimal digest`)
	}
	return nil
}

// Fetch fetches a manifest from this machine.
func Fetch(ctx context.Context, address string) (Text, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Text{}, errors.New("src is not a valid URL")
	}
	text := Text{Origin: request.URL.Redacted()}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return text, fmt.Errorf("cannot download the manifest: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return text, fmt.Errorf("%s answered %s", text.Origin, response.Status)
	}
	text.Data, err = io.ReadAll(io.LimitReader(response.Body, source.MaxSize+1))
	if err != nil {
		return text, fmt.Errorf("cannot download %s: %w", text.Origin, err)
	}
	if len(text.Data) > source.MaxSize {
		return text, fmt.Errorf("%s is larger than the limit of %d MiB", text.Origin, source.MaxSize>>20)
	}
	return text, nil
}

// Download is Fetch that returns a manifest only if it has the checksum.
func Download(ctx context.Context, address, checksum string) (Text, error) {
	text, err := Fetch(ctx, address)
	if err != nil {
		return text, err
	}
	have := fmt.Sprintf("sha256:%x", sha256.Sum256(text.Data))
	if strings.HasPrefix(checksum, "sha512") {
		have = fmt.Sprintf("sha512:%x", sha512.Sum512(text.Data))
	}
	if want := strings.Join(strings.Fields(checksum), ""); !strings.EqualFold(have, want) {
		return Text{}, fmt.Errorf("%s has the checksum %s, not %s", text.Origin, have, want)
	}
	return text, nil
}

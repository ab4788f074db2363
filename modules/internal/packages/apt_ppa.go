package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/internal/web"
)

var (
	ppaName     = regexp.MustCompile(`^ppa:([\w.+-]+)(?:/([\w.+-]+))?$`)
	releaseName = regexp.MustCompile(`(?m)^(?:UBUNTU|VERSION)_CODENAME="?(\w+)`)
)

// ppa is an archive on Launchpad. The zero value is none.
type ppa struct{ owner, archive, line, name string }

func ppaOf(ctx context.Context, c *module.Call) (ppa, error) {
	repo, codename := strings.TrimSpace(c.Args.String("repo")), c.Args.String("codename")
	match := ppaName.FindStringSubmatch(repo)
	if match == nil {
		return ppa{}, nil
	}
	release, err := c.ReadText(ctx, module.Read("/etc/os-release"))
	if names := releaseName.FindAllStringSubmatch(release, -1); names != nil {
		codename = cmp.Or(codename, names[len(names)-1][1])
	} else if codename == "" {
		return ppa{}, cmp.Or(err, fmt.Errorf("the host's release has no name, so %s needs codename", repo))
	}
	p := ppa{owner: match[1], archive: cmp.Or(match[2], "ppa"), name: repo + "_" + codename}
	p.line = fmt.Sprintf("deb https://ppa.launchpadcontent.net/%s/%s/ubuntu %s main", p.owner, p.archive, codename)
	return p, err
}

func download(ctx context.Context, c *module.Call, address string) ([]byte, error) {
	body := source.Buffer{Limit: transport.MaxOutput}
	_, err := web.Download(ctx, c, address, &body)
	return body.Bytes(), err
}

// planKey has apt trust the one key that Launchpad names for the archive.
func (p ppa) planKey(ctx context.Context, c *module.Call, plan *module.Plan) error {
	if p.owner == "" {
		return nil
	}
	var info struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	answer, err := download(ctx, c, fmt.Sprintf("https://api.launchpad.net/1.0/~%s/+archive/%s", p.owner, p.archive))
	if err == nil {
		err = json.Unmarshal(answer, &info)
	}
	if err != nil {
		return fmt.Errorf("cannot ask Launchpad about the PPA: %w", err)
	}
	key, err := download(ctx, c, "https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x"+info.Fingerprint)
	if err != nil {
		return err
	}
	if keys := fingerprints(key); len(keys) != 1 || !strings.EqualFold(keys[0], info.Fingerprint) {
		return fmt.Errorf("the key server did not give the PPA's key %s", info.Fingerprint)
	}
	return planKeyFile(ctx, c, plan, fmt.Sprintf("/etc/apt/trusted.gpg.d/%s-ubuntu-%s%s", p.owner, p.archive, keyExtension(key)), key)
}

func planKeyFile(ctx context.Context, c *module.Call, plan *module.Plan, file string, key []byte) error {
	at, err := fileplan.Locate(ctx, c, file, true)
	if err != nil {
		return err
	}
	return fileplan.PlanContent(ctx, c, plan, at, fileplan.ContentOf(key),
		fileplan.Writing{Attributes: fileplan.Attributes{Mode: "0644"}, MakeParents: true, Parents: fileplan.Attributes{Mode: "0755"}})
}

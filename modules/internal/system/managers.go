package system

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
)

func managers(ctx context.Context, c *module.Call) (host.Managers, error) {
	found, err := c.ReadText(ctx, host.ManagersProbe())
	return strings.Fields(found), err
}

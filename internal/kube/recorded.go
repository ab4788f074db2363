package kube

import "context"

// Recorded lists the objects that earlier runs have applied for a set.
func (c *Client) Recorded(ctx context.Context, set *ApplySet) ([]Ref, error) {
	_, refs, err := c.readRecord(ctx, set)
	return refs, err
}

package lab

// RestartWith starts the API server again, with these flags in place of its own of the same names.
func (c *Cluster) RestartWith(flags map[string]string) error {
	for name, value := range flags {
		c.env.ControlPlane.APIServer.Configure().Set(name, value)
	}
	return c.Restart()
}

// EtcdURL is where etcd answers, with no login.
func (c *Cluster) EtcdURL() string { return c.env.ControlPlane.Etcd.URL.String() }

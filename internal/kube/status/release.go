package status

// Release is what a Role has besides if it is a Helm release. The Role's ID is then its namespace.
type Release struct {
	Chart      string `json:"chart"`
	Version    string `json:"version"`
	AppVersion string `json:"app_version"`
	Revision   int    `json:"revision"`
	// State is Helm's word for the last revision, such as deployed, failed or pending-upgrade.
	State string `json:"state"`
}

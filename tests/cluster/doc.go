// Package cluster takes real nodes through a cluster's life. Its tests have the build tag "cluster".
package cluster

import "builtin:cluster.hcl" {}

hook "Keep a log" {
  phases = ["pre_init", "pre_join", "post_join", "pre_guest", "post_install"]

  task "Add a line" {
    shell { cmd = "echo ${quote(phase)} >>${quote(try(hook_log, "/var/log/cluster-hooks.log"))}" }
  }
}

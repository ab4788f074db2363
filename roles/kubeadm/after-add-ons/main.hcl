# On a new cluster: the phase post_install.

block "A new cluster" {
  when = local.installing

  phase "post_install" {}

  task "Note that the cluster is finished" {
    file {
      path  = local.markers
      state = "absent"
    }
  }
}

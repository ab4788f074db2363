# On a new cluster: the phase post_install.

block "A new cluster" {
  when = _installing

  phase "post_install" {}

  task "Note that the cluster is finished" {
    file {
      path  = _markers
      state = "absent"
    }
  }
}

# Hands runner render and runner images what a new cluster would get. It does nothing in a run.

task "Show the configuration" {
  # Without a connection, these stand in for addresses that the inventory lacks.
  vars = {
    ansible_default_ipv4 = { address = "ADDRESS-OF-${inventory_hostname}" }
    ansible_default_ipv6 = { address = "ADDRESS6-OF-${inventory_hostname}" }
  }
  preview {
    documents = inventory_hostname == groups.kube_control_plane[0] ? local.init_documents : []
    files     = merge(local.files, local.balancer_files)
  }
}

# The built-in playbook: nodes, the control-plane address and the add-ons. The inventory turns each role on.
import "builtin:cluster.hcl" {}

# A hook runs only in its own phase; this one, once on each host that joins.
#
# hook "Announce" {
#   phases = ["post_join"]
#
#   task "Say so" {
#     debug { msg = "${inventory_hostname} has joined" }
#   }
# }

# Your own plays go here. "runner doc" lists the modules.

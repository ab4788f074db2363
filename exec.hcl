# What runner exec runs.

# This playbook is not meant to read all that the inventory sets.
variable "runner_ignore_variables" { default = ["*"] }

play "Ad hoc" {
  hosts = exec_hosts

  task "Run the command" {
    shell { cmd = length(exec_words) == 1 ? exec_words[0] : join(" ", [for word in exec_words : quote(word)]) }
  }
}

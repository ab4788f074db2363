# What runner exec runs.

play "Ad hoc" {
  hosts = exec_hosts

  task "Run the command" {
    shell { cmd = length(exec_words) == 1 ? exec_words[0] : join(" ", [for word in exec_words : quote(word)]) }
  }
}

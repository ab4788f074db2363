# Reads what kubeadm/configure/record has noted on the host, for local.record.

task "Look for the record of the settings" {
  stat {
    path         = local.record_file
    get_checksum = false
  }
  register = "kubeadm_record_file"
}

task "Read it" {
  when = kubeadm_record_file.stat.exists
  slurp { src = local.record_file }
  register = "kubeadm_record"
}

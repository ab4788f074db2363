# Notes that the host runs with the inventory's settings, but for those named in _unsure.

task "Make the record's folder" {
  file {
    path  = local.state_dir
    state = "directory"
  }
}

task "Record the settings" {
  copy {
    content = json(merge(local.digests, { for name in try(_unsure, []) : name => "unknown" }))
    dest    = local.record_file
    mode    = "0600"
  }
}

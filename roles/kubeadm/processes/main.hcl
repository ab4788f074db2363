# With _end, ends the programs of the static pods in _programs, which the kubelet then starts again. Without, waits until they have ended.

task "See the pods' programs end" {
  script {
    src  = "processes.sh"
    args = concat(_end ? ["end", kube_config_dir, 20] : ["await", kube_config_dir, ceil(seconds(kube_wait_timeout))], _programs)
  }
}

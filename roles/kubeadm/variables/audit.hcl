# The API server's audit log.

variable "kubernetes_audit" {
  description = "Write an audit log."
  type        = bool
  default     = false
}

variable "audit_log_path" {
  description = "The log, as the API server's container sees it; - is its standard output."
  type        = string
  default     = "/var/log/audit/kube-apiserver-audit.log"
}

variable "audit_log_hostpath" {
  description = "The log's folder on the host."
  type        = string
  default     = "/var/log/kubernetes/audit"
}

variable "audit_log_maxage" {
  description = "How many days old logs are kept."
  type        = number
  default     = 30
}

variable "audit_log_maxbackups" {
  description = "How many old logs are kept."
  type        = number
  default     = 10
}

variable "audit_log_maxsize" {
  description = "The size in megabytes at which a new log is begun."
  type        = number
  default     = 100
}

variable "audit_policy_file" {
  description = "Where the policy is written on the host."
  type        = string
  default     = "${kube_config_dir}/audit-policy/apiserver-audit-policy.yaml"
}

variable "audit_policy_custom_rules" {
  description = "The policy's rules, as YAML text or a list, instead of the built-in ones."
  type        = any
  default     = ""

  validation {
    condition     = try(alltrue([for rule in local.custom_rules : contains(["None", "Metadata", "Request", "RequestResponse"], rule.level)]), false)
    error_message = "Write a list of rules, each with a level: None, Metadata, Request or RequestResponse."
  }
}

locals {
  custom_rules = contains([null, ""], audit_policy_custom_rules) ? [] : try(yamldecode(audit_policy_custom_rules), audit_policy_custom_rules)
  audit_rules  = length(local.custom_rules) > 0 ? local.custom_rules : yamldecode(file("audit-rules.yaml"))
  audit_files = kubernetes_audit ? {
    (audit_policy_file) = yamlencode({ apiVersion = "audit.k8s.io/v1", kind = "Policy", rules = local.audit_rules })
  } : {}

  audit_flags = kubernetes_audit ? {
    audit-policy-file   = audit_policy_file
    audit-log-path      = audit_log_path
    audit-log-maxage    = audit_log_maxage
    audit-log-maxbackup = audit_log_maxbackups
    audit-log-maxsize   = audit_log_maxsize
  } : {}

  audit_volumes = !kubernetes_audit ? [] : concat(
    [{ name = "audit-policy", hostPath = dirname(audit_policy_file), mountPath = dirname(audit_policy_file) }],
    audit_log_path == "-" ? [] :
    [{ name = "audit-logs", hostPath = audit_log_hostpath, mountPath = dirname(audit_log_path), readOnly = false, pathType = "DirectoryOrCreate" }],
  )
}

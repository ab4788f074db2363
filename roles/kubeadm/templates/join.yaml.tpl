{{ local.join_document|yamlencode }}
